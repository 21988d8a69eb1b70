// A sweep's curves and heat map.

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
  const addPoints = (rows, series) => {
    for (const {row, value} of sweep.means(rows, [axis])) {
      const x = axis.cells[row];
      values.push({x, y: value, series, label: `${series}, ${axis.name}=${x}: ${real(value)}`});
    }
  };
  if (names.length <= SERIES_COLORS.length) {
    names.forEach((name, i) => colors.set(name, SERIES_COLORS[i]));
    groupBy(sweep.good, row => workload.cells[row]).forEach(addPoints);
  }
  if (names.length > 1) {
    colors.set('(mean)', '#17202b');
    addPoints(sweep.meanRows(), '(mean)');
  }
  if (values.length === 0) return note(`No row of ${axis.name} has a figure for this choice.`);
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
  const cells = sweep.means(sweep.meanRows(), [across, down]);
  if (cells.length === 0) return note('No row has a figure for this choice.');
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
