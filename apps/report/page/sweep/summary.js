// The opening of a sweep's page, and the menus that choose what the rest shows.

/** How far apart the mean cycles of the axis's best and worst values are. */
function axisEffect(points, axis) {
  const groups = groupBy(points, point => axis.cells[point.row]);
  const means = [...groups.values()].map(group => mean(group.map(point => point.cycles)));
  return {axis, factor: most(means) / -most(means.map(cycles => -cycles))};
}

function sweepVerdict(sweep) {
  const points = largestFirst(sweep.points(sweep.good), point => -point.cycles);
  if (points.length < 2) return el('h1', {}, 'This sweep has too few results to compare.');
  const [best, worst] = [points[0], points.at(-1)];
  if (best.cycles === worst.cycles) return el('h1', {}, 'No axis changes the cycles.');
  const effects = largestFirst(
    sweep.axes.map(axis => axisEffect(points, axis)),
    effect => effect.factor,
  );
  return [
    el('h1', {}, `${effects[0].axis.name} matters most.`),
    el(
      'p',
      {class: 'lead'},
      'The fastest point is ',
      code(sweep.describe(best.row)),
      `. The slowest takes ${(worst.cycles / best.cycles).toFixed(2)} times its cycles`,
      sweep.workload.values.length > 1 && ', as a geometric mean over the workloads',
      '.',
    ),
    el(
      'p',
      {class: 'lead'},
      "From each axis's best value to its worst, the mean cycles grow by ",
      effects.map(({axis, factor}, i) => [
        i > 0 && ', ',
        `${percent(factor - 1)} for `,
        code(axis.name),
      ]),
      '.',
    ),
  ];
}

function sweepSummaryView(sweep) {
  const others = [
    ...groupBy(
      sweep.data.status.filter(status => status !== 'ok'),
      status => status,
    ),
  ];
  return [
    sweepVerdict(sweep),
    others.length > 0 &&
      el(
        'div',
        {class: 'alert'},
        el(
          'p',
          {},
          `The charts leave out the rows that are not ok: ${others.map(([status, rows]) => `${count(rows.length)} ${status}`).join(', ')}.`,
        ),
      ),
    tiles([
      ['Rows', count(sweep.rows.length)],
      ['Finished well', count(sweep.good.length)],
      ['Workloads', count(sweep.workload.values.length)],
      ['Axes', count(sweep.axes.length)],
    ]),
  ];
}

function choiceView(sweep) {
  const {figures} = sweep.data;
  const fixing = column =>
    menu(column.name, ['all', ...column.values], 0, choice => {
      column.fixedAt = column.values[choice - 1] ?? null;
      sweep.redraw();
    });
  return [
    controls(
      menu(
        'Figure',
        figures.map(figure => figure.name),
        figures.indexOf(sweep.metric),
        choice => {
          sweep.metric = figures[choice];
          sweep.redraw();
        },
      ),
      [sweep.workload, ...sweep.axes].filter(column => column.values.length > 1).map(fixing),
    ),
    note(
      'These choices hold for everything below. Where a menu says "all", charts show the mean over ' +
        'its values: geometric, or arithmetic if a value is not above zero.',
    ),
  ];
}
