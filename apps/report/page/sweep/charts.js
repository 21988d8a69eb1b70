// A sweep's curves, heat map and Pareto front.

const SERIES_COLORS = [
  '#3b6fd4',
  '#e0562a',
  '#2f9e6e',
  '#8e4ec6',
  '#e3b505',
  '#16a2b0',
  '#dc5fa3',
  '#8c6d31',
  '#93b5f1',
  '#aab3be',
];

function curveChart(sweep, axis) {
  const {workload, metric} = sweep;
  const names = workload.fixedAt === null ? workload.values : [workload.fixedAt];
  const colors = new Map();
  const values = [];
  const addPoints = (groupColumns, seriesOf) => {
    for (const {row, value} of sweep.means(groupColumns, [axis])) {
      const [x, series] = [axis.cells[row], seriesOf(row)];
      values.push({x, y: value, series, label: `${series}, ${axis.name}=${x}: ${real(value)}`});
    }
  };
  if (names.length <= SERIES_COLORS.length) {
    names.forEach((name, i) => colors.set(name, SERIES_COLORS[i]));
    addPoints([axis, workload], row => workload.cells[row]);
  }
  if (names.length > 1) {
    colors.set('(mean)', '#17202b');
    addPoints([axis], () => '(mean)');
  }
  const order = new Map(axis.values.map((value, i) => [value, i]));
  values.sort((a, b) => order.get(a.x) - order.get(b.x));
  return chart(`${metric.name} by ${axis.name}`, width =>
    pointsSpec(
      {
        values,
        colors,
        joined: [...colors.keys()],
        x: {title: axis.name, domain: axis.values},
        y: {title: metric.name},
      },
      width,
    ),
  );
}

const curvesView = sweep =>
  sweep.live(() => columns(sweep.axes.map(axis => curveChart(sweep, axis))));

function heatMap(sweep, across, down) {
  if (across === down) return note('Choose two different axes.');
  const {name} = sweep.metric;
  const rowHeight = Math.max(4, Math.min(44, 480 / down.values.length));
  const cells = sweep.means([across, down], [across, down]);
  return chart(`${name} by ${across.name} and ${down.name}`, width => {
    const hasRoom = rowHeight >= 16 && (width - 90) / across.values.length >= 52;
    const values = cells.map(({row, value}) => {
      const [x, y] = [across.cells[row], down.cells[row]];
      return {
        x,
        y,
        value,
        text: hasRoom ? real(value) : '',
        label: `${across.name}=${x}, ${down.name}=${y}: ${real(value)}`,
      };
    });
    return gridSpec({
      values,
      title: name,
      height: rowHeight * down.values.length,
      x: {title: across.name, domain: across.values},
      y: {title: down.name, domain: down.values},
    });
  });
}

function heatMapView(sweep) {
  const pair = sweep.axes.slice(0, 2);
  const map = sweep.live(() => heatMap(sweep, ...pair));
  const axisMenu = (label, i) =>
    menu(
      label,
      sweep.axes.map(axis => axis.name),
      i,
      choice => {
        pair[i] = sweep.axes[choice];
        map.redraw();
      },
    );
  return [controls(axisMenu('Across', 0), axisMenu('Down', 1)), map];
}

/** The points that no other matches in cost and cycles while beating in one, cheapest first. */
function paretoFront(points) {
  const front = [];
  for (const point of [...points].sort((a, b) => a.cost - b.cost || a.cycles - b.cycles)) {
    if (front.length === 0 || point.cycles < front.at(-1).cycles) front.push(point);
  }
  return front;
}

function paretoParts(sweep, cost) {
  const points = sweep
    .points(sweep.chosen(sweep.good))
    .map(point => ({...point, cost: Number(cost.cells[point.row])}));
  const front = paretoFront(points);
  const onFront = new Set(front);
  const plot = series => point => ({
    x: point.cost,
    y: point.cycles,
    series,
    label: `${series}: ${sweep.describe(point.row)}; ${real(point.cycles)} cycles, ${cost.name} ${real(point.cost)}`,
  });
  const values = [
    ...points.filter(point => !onFront.has(point)).map(plot('dominated')),
    ...front.map(plot('front')),
  ];
  return [
    chart(`Cycles against ${cost.name}`, width =>
      pointsSpec(
        {
          values,
          joined: ['front'],
          steps: true,
          height: 280,
          x: {title: cost.name},
          y: {title: 'Mean cycles'},
          colors: new Map([
            ['front', '#e0562a'],
            ['dominated', '#aab3be'],
          ]),
        },
        width,
      ),
    ),
    table(
      [
        ...sweep.axes.map(axis => ({title: axis.name, cell: point => axis.cells[point.row]})),
        {title: cost.name, kind: 'number', cell: point => real(point.cost)},
        {title: 'Mean cycles', kind: 'number', cell: point => real(point.cycles)},
      ],
      front,
      {pageRows: 20},
    ),
  ];
}

function paretoView(sweep) {
  const costs = [
    ...sweep.data.figures.filter(
      ({name, cells}) => name.startsWith('cost.') && cells.some(cell => cell !== cells[0]),
    ),
    ...sweep.axes.filter(axis => axis.isNumeric),
  ];
  if (costs.length === 0) return note('No hardware cost and no numeric axis varies in this sweep.');
  let [cost] = costs;
  const parts = sweep.live(() => paretoParts(sweep, cost));
  const choose = choice => {
    cost = costs[choice];
    parts.redraw();
  };
  return [
    controls(
      menu(
        'Cost',
        costs.map(other => other.name),
        0,
        choose,
      ),
    ),
    parts,
  ];
}
