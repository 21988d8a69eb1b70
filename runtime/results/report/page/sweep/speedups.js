// Bars of each point's gain over the baseline, for each workload and as their geometric mean.

const GEOMEAN = 'geomean';

/** The chosen points, each {row, rank, rowOf(workload)}. Those that are not ranked have no rank. */
function chosenPoints(sweep) {
  const {ranked} = sweep.analysis;
  const keyOf = row => sweep.keyOf(row, sweep.axes);
  const ranks = new Map(ranked.map((point, rank) => [keyOf(point.row), rank]));
  return [...groupBy(sweep.chosen(sweep.rows), keyOf)].map(([key, rows]) => ({
    row: rows[0],
    rank: ranks.get(key),
    rowOf: workload => rows.find(row => sweep.workload.cells[row] === workload),
  }));
}

/** The best that there are colours for, in the order of the table. */
function bestOf(points) {
  const best = largestFirst(points, ({rank}) => -(rank ?? Number.MAX_SAFE_INTEGER));
  const kept = new Set(best.slice(0, SERIES_COLORS.length));
  return points.filter(point => kept.has(point));
}

/** By the axes that tell the points apart; by the value alone if there is one such. */
function pointNamer(sweep, points) {
  const varying = sweep.pointColumns.filter(
    ({cells}) => distinct(points.map(({row}) => cells[row])).length > 1,
  );
  if (varying.length === 0) return {nameOf: ({row}) => sweep.describe(row)};
  const nameOf = ({row}) => varying.map(({cells}) => cells[row] || '(none)').join(', ');
  return {nameOf, legend: `Bars: ${varying.map(({name}) => name).join(', ')}.`};
}

/** Null where the point has no result. */
function gainOn(sweep, point, workload, reference) {
  const {workloads, measure} = sweep.analysis;
  if (workload === null)
    return point.rank === undefined ? null : gainOver(reference.mean, sweep.rankedAmount(point.rank));
  const row = point.rowOf(workload);
  const amount = sweep.isGood(row) && sweep.amountOf(sweep.figure(measure.column), [row]);
  return amount?.value > 0 ? gainOver(reference.amounts[workloads.indexOf(workload)], amount) : null;
}

function speedupChart(sweep) {
  const {ranked, baseline, workloads, measure} = sweep.analysis;
  const {fixedAt} = sweep.workload;
  if (fixedAt !== null && !workloads.includes(fixedAt))
    return note('This workload has no result to compare with.');
  const reference = ranked[baseline] ?? largestFirst(ranked, point => -point.row)[0];
  const all = chosenPoints(sweep);
  if (all.length === 0) return note('No point has these values.');
  const points = bestOf(all);
  const {nameOf, legend} = pointNamer(sweep, points);
  const groups = fixedAt === null ? [...workloads, ...(workloads.length > 1 ? [null] : [])] : [fixedAt];
  const values = groups.flatMap((workload, group) =>
    points.map(point => {
      const gain = gainOn(sweep, point, workload, reference);
      const [name, series] = [workload ?? GEOMEAN, nameOf(point)];
      const cells = sweep.pointColumns.map(column => column.cells[point.row]);
      return {
        ...(gain ?? {value: null}),
        group,
        series,
        label: `${name}, ${series}: ${gain ? withInterval(gain, threePlaces) : 'no result'}`,
        cells: [name, ...cells, gain?.value, gain?.low, gain?.high, gain?.isEstimate],
      };
    }),
  );
  return groupsChart({
    title: `${capital(measure.gain)} by workload`,
    filters: sweep.filters([]),
    estimate: values.some(bar => bar.isEstimate) && sweep.estimate,
    notes: [
      `Over ${baseline === null ? 'the first point' : 'the baseline'}, ${sweep.describe(reference.row)}.`,
      legend,
      points.length < all.length && `The best ${points.length} of ${count(all.length)} points.`,
      values.some(bar => bar.value === null) && 'A cross stands for no result.',
      values.some(bar => bar.low < bar.high) && WHISKERS,
    ],
    names: groups.map(workload => workload ?? GEOMEAN),
    series: seriesNamed(points.map(nameOf)),
    axisTitle: capital(measure.gain),
    reference: 1,
    values,
    columns: ['workload', ...sweep.pointColumns.map(({name}) => name), measure.gain, 'low', 'high', 'estimated'],
  });
}

const speedupsView = sweep => sweep.live(() => speedupChart(sweep));
