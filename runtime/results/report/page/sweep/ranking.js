// The ranked points of a sweep: by speed, and against a cost.

/** Columns for a table whose rows are indices into the ranked points. */
const pointColumns = ({pointColumns: columnList, analysis}) =>
  columnList.map(({name, cells}) => ({title: name, cell: i => cells[analysis.ranked[i].row]}));

function rankingView(sweep) {
  const {ranked, baseline} = sweep.analysis;
  const speedup = i => (ranked[baseline].mean / ranked[i].mean).toFixed(3);
  return table(
    [
      ...pointColumns(sweep),
      {title: 'Mean cycles', kind: 'number', cell: i => real(ranked[i].mean)},
      ...(baseline === null ? [] : [{title: 'Speed-up', kind: 'number', cell: speedup}]),
    ],
    range(ranked.length),
    {pageRows: 12},
  );
}

/** `workload` is an index into the analysis's workloads, or -1 for their mean. */
function paretoParts(sweep, cost, workload) {
  const {ranked} = sweep.analysis;
  const front = cost.front_by_workload[workload] ?? cost.front;
  const cycles = i => ranked[i].cycles[workload] ?? ranked[i].mean;
  const title = workload < 0 ? 'Mean cycles' : 'Cycles';
  const onFront = new Set(front);
  const plot = series => i => ({
    x: cost.amounts[i],
    y: cycles(i),
    series,
    label: `${series}: ${sweep.describe(ranked[i].row)}; ${real(cycles(i))} cycles, ${cost.name} ${real(cost.amounts[i])}`,
  });
  const dominated = range(ranked.length).filter(i => !onFront.has(i));
  const values = [...dominated.map(plot('dominated')), ...front.map(plot('front'))];
  const colors = new Map([
    ['front', '#e0562a'],
    ['dominated', '#aab3be'],
  ]);
  const axes = {x: {title: cost.name}, y: {title}};
  return [
    chart(`Cycles against ${cost.name}`, width =>
      pointsSpec({values, colors, joined: ['front'], steps: true, height: 280, ...axes}, width),
    ),
    table(
      [
        ...pointColumns(sweep),
        {title: cost.name, kind: 'number', cell: i => real(cost.amounts[i])},
        {title, kind: 'number', cell: i => real(cycles(i))},
      ],
      front,
      {pageRows: 20},
    ),
  ];
}

function paretoView(sweep) {
  const {costs, workloads} = sweep.analysis;
  if (costs.length === 0)
    return note('No hardware cost and no numeric axis varies among the ranked points.');
  const choice = {cost: sweep.analysis.chosen_cost, workload: 0};
  const draw = () => paretoParts(sweep, costs[choice.cost], choice.workload - 1);
  const parts = el('div', {}, draw());
  const menuFor = (key, label, texts) =>
    menu(label, texts, choice[key], index => {
      choice[key] = index;
      fill(parts, draw());
    });
  const costNames = costs.map(cost => cost.name);
  return [
    controls(
      menuFor('cost', 'Cost', costNames),
      workloads.length > 1 && menuFor('workload', 'Cycles of', ['all workloads', ...workloads]),
    ),
    parts,
  ];
}
