// A sweep's table, the part of it that the reader has chosen, and the list of its views.
// A row is an index into each column's cells.

/** Geometric where it can be, since workloads differ by orders of magnitude. */
function mean(numbers) {
  if (numbers.length === 1) return numbers[0];
  if (numbers.every(number => number > 0))
    return Math.exp(sum(numbers.map(Math.log)) / numbers.length);
  return sum(numbers) / numbers.length;
}

/** Numbers rise; other values keep the order of the sweep file. */
function withValues(column) {
  const values = distinct(column.cells);
  const isNumeric = values.every(value => value !== '' && Number.isFinite(Number(value)));
  if (isNumeric) values.sort((a, b) => a - b);
  return {...column, values, isNumeric, fixedAt: null};
}

class Sweep {
  constructor(data) {
    this.data = data;
    this.rows = range(data.status.length);
    this.workload = withValues({name: 'workload', cells: data.workload});
    this.axes = data.axes.map(withValues).filter(axis => axis.values.length > 1);
    this.good = this.rows.filter(
      row => data.status[row] === 'ok' && this.figure('cycles')?.cells[row] != null,
    );
    this.metric = this.figure('speedup') ?? this.figure('cycles');
    this.redraws = [];
  }

  figure(name) {
    return this.data.figures.find(figure => figure.name === name);
  }

  /** Those of `rows` that have the chosen value of each column but the `free` ones. */
  chosen(rows, free = []) {
    const fixed = [this.workload, ...this.axes].filter(
      column => column.fixedAt !== null && !free.includes(column),
    );
    return rows.filter(row => fixed.every(column => column.cells[row] === column.fixedAt));
  }

  /** The mean of the metric in each group of the chosen rows, as [{row, value}] with a row of the group. */
  means(groupColumns, free) {
    const {cells} = this.metric;
    const rows = this.chosen(this.good, free).filter(row => cells[row] !== null);
    return [...groupBy(rows, row => this.keyOf(row, groupColumns)).values()].map(group => ({
      row: group[0],
      value: mean(group.map(row => cells[row])),
    }));
  }

  /** The points at which all workloads of `rows` ran well, as [{row, cycles}]. */
  points(rows) {
    const workloadsIn = some => distinct(some.map(row => this.workload.cells[row])).length;
    const workloads = workloadsIn(rows);
    const cycles = this.figure('cycles')?.cells;
    return [...groupBy(rows, row => this.keyOf(row, this.axes)).values()]
      .filter(group => workloadsIn(group) === workloads)
      .map(group => ({row: group[0], cycles: mean(group.map(row => cycles[row]))}));
  }

  keyOf(row, columnList) {
    return JSON.stringify(columnList.map(column => column.cells[row]));
  }

  describe(row) {
    return this.axes.map(axis => `${axis.name}=${axis.cells[row]}`).join(', ');
  }

  /** An element that holds draw(), anew whenever the reader's choice changes. */
  live(draw) {
    const holder = el('div', {}, draw());
    const redraw = () => fill(holder, draw());
    this.redraws.push(redraw);
    return Object.assign(holder, {redraw});
  }

  redraw() {
    this.redraws.forEach(redraw => redraw());
  }
}

function sweepSections(data) {
  const sweep = new Sweep(data);
  const withAxes = (least, view) => () =>
    sweep.axes.length >= least && sweep.good.length > 0 ? view(sweep) : null;
  return [
    {id: 'summary', draw: () => sweepSummaryView(sweep)},
    {id: 'choice', draw: withAxes(0, choiceView)},
    {id: 'curves', title: 'Curves', draw: withAxes(1, curvesView)},
    {id: 'heat', title: 'Heat map', draw: withAxes(2, heatMapView)},
    {id: 'pareto', title: 'Pareto front', draw: withAxes(1, paretoView)},
    {id: 'rows', title: 'All rows', draw: () => sweep.live(() => rowsView(sweep))},
  ];
}
