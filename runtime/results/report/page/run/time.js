// Operations, resident warps, stalls and memory traffic over the cycles in which a launch ran.

const intervalsOf = ({end: ends}) => ends.map((end, i) => ({x: ends[i - 1] ?? 0, x2: end}));

/** A line at the start of each launch, and its name if that fits. Launches that overlap get none. */
function addLaunchMarks(spec, run, width) {
  const launches = (run.launches ?? []).filter(launch => launch.cycles > 0);
  launches.sort((a, b) => a.start - b.start);
  const [, cycles] = spec.scales[0].domain;
  if (launches.length < 2 || sum(launches.map(launch => launch.cycles)) !== cycles) return;
  let end = 0;
  const values = launches.map(({name, cycles: own}) => {
    const fits = textWidth(name, '11px') + 8 < ((width - 80) * own) / cycles;
    return {text: fits ? name : '', x: (end += own) - own};
  });
  addGuides(spec, 'rule', values, {
    x: scaled('x'),
    y2: {signal: 'height'},
    ...constants({y: -16, stroke: LABEL_INK, strokeDash: [3, 3]}),
  });
  addGuides(spec, 'text', values, {
    x: {...scaled('x'), offset: 4},
    text: {field: 'text'},
    ...constants({y: -8, fontSize: 11}),
  });
}

const isEstimatedAt = (run, i) => run.timeline.estimated_cycles?.[i] > 0;

function addEstimateMarks(spec, run) {
  const estimated = intervalsOf(run.timeline).filter((_, i) => isEstimatedAt(run, i));
  addGuides(spec, 'rect', estimated, {
    x: scaled('x'),
    x2: scaled('x', 'x2'),
    ...constants({y: -5, height: 3, fill: INK, stroke: INK, strokeWidth: 0.5}),
  });
}

/**
 * `partsOf(interval's index, its cycles)` gives [series, amount] pairs. `columns` names those two,
 * or the amount alone if the chart has a `color` in place of series.
 */
function stackOverTime(run, {partsOf, format, color, columns: names, ...options}) {
  const values = intervalsOf(run.timeline).flatMap(({x, x2}, i) =>
    stacked(partsOf(i, x2 - x), (series, amount) => ({
      x,
      x2,
      label: `Cycles ${count(x)} to ${count(x2)}${color ? '' : `, ${series}`}: ${about(isEstimatedAt(run, i))}${format(amount)}`,
      cells: [x, x2, ...(color ? [] : [series]), amount, ...(run.estimate ? [isEstimatedAt(run, i)] : [])],
    })),
  );
  return blocksChart({
    series: color && seriesOf([[options.title, color]]),
    height: 130,
    x: {title: 'Cycle', domain: [0, run.timeline.end.at(-1)]},
    estimate: run.estimate && `${run.estimate} Under the black bar, a launch is drawn at its mean.`,
    ...options,
    values,
    columns: ['start_cycle', 'end_cycle', ...names, ...(run.estimate ? ['estimated'] : [])],
    decorate: (spec, width) => {
      addLaunchMarks(spec, run, width);
      addEstimateMarks(spec, run);
    },
  });
}

/** One figure over time. Where `valueOf(index, cycles)` is no number, there is no bar. */
function levelOverTime(run, valueOf, options) {
  const partsOf = (i, cycles) => [[options.title, valueOf(i, cycles)]].filter(([, y]) => y >= 0);
  return stackOverTime(run, {format: real, color: ACCENT, partsOf, ...options});
}

const shareAxis = title => ({title, format: '%', domain: [0, 1]});

const operationsOverTime = (run, options) =>
  levelOverTime(run, (i, cycles) => run.timeline.issued[i] / cycles, {
    title: 'Operations issued',
    color: causeInfo('issued').color,
    y: {title: 'Machine operations a cycle'},
    columns: ['operations_a_cycle'],
    ...options,
  });

function warpsOverTime(run) {
  const {warps_per_sm: warps, theoretical} = run.kernels[0].longest.occupancy;
  const capacity = Math.round(warps / theoretical) * run.setting('gpu.sm_count');
  return levelOverTime(run, (i, cycles) => run.timeline.warp_cycles[i] / cycles / capacity, {
    title: 'Resident warps',
    y: shareAxis("Of the GPU's warp slots"),
    columns: ['share_of_warp_slots'],
    format: percent,
  });
}

function slotsOverTime(run, options) {
  const columnOf = {issued: run.timeline.issued, ...run.timeline.stalls};
  const causes = inStackOrder(Object.keys(columnOf));
  const partsOf = i => {
    const slots = Object.fromEntries(causes.map(cause => [cause, columnOf[cause][i]]));
    return stackShares(slots, causes).map(({cause, from, to}) => [cause, to - from]);
  };
  return stackOverTime(run, {
    title: 'Issue slots over time',
    y: shareAxis('Share of issue slots'),
    height: 220,
    series: causeSeries(causes),
    columns: ['cause', 'share'],
    partsOf,
    format: percent,
    ...options,
  });
}

function hitRateOverTime(run, name, {lookups, hits}) {
  return levelOverTime(run, i => hits[i] / lookups[i], {
    title: `${name} hit rate`,
    notes: [lookups.includes(0) && 'An interval without lookups has no bar.'],
    y: shareAxis('Of the sectors read'),
    columns: ['hit_rate'],
    format: percent,
  });
}

function dramOverTime(run) {
  const {read_sectors: read, written_sectors: written} = run.timeline.dram;
  const rate = (sectors, cycles) => (sectors * SECTOR_BYTES * run.hertz) / cycles / 1e9;
  const peak = run.peaks.dram_bytes / 1e9;
  return stackOverTime(run, {
    title: 'DRAM bandwidth',
    notes: [`As L2 asks for it. The dashed line is the peak, ${real(peak)} GB/s.`],
    y: {title: 'GB/s', reference: peak},
    series: seriesNamed(['read', 'written']),
    columns: ['direction', 'gigabytes_a_second'],
    partsOf: (i, cycles) => [
      ['read', rate(read[i], cycles)],
      ['written', rate(written[i], cycles)],
    ],
    format: amount => `${real(amount)} GB/s`,
  });
}

function timeView(run) {
  const {timeline} = run;
  if (!timeline?.end.length) return null;
  return [
    columns(operationsOverTime(run), warpsOverTime(run)),
    slotsOverTime(run),
    timeline.dram && [
      columns(hitRateOverTime(run, 'L1', timeline.l1), hitRateOverTime(run, 'L2', timeline.l2)),
      dramOverTime(run),
    ],
  ];
}
