// Two runs side by side. The sentences and the tables come ready-made from comparison.hpp, so that
// they are the terminal's.

const MOST_DIFF_BARS = 10;

const textColumns = titles =>
  titles.map((title, i) => ({title, kind: i === 0 ? 'code name' : 'number', cell: row => row[i]}));

const diffTable = (title, rows) => table(textColumns([title, 'A', 'B']), rows, {pageRows: 16});

function diffSummaryView({runs, verdict, caveats}) {
  const [headline, ...rest] = verdict;
  return [
    el('h1', {}, headline),
    rest.map(text => el('p', {class: 'lead'}, text)),
    alertBox(caveats),
    table(
      [
        {title: 'Run', cell: run => run.letter},
        {title: 'Record', kind: 'code name', cell: run => run.file},
        {title: 'Of', kind: 'name', cell: runName},
        {title: 'Status', cell: run => run.status},
        runs.some(run => run.cycles > 0) &&
          {title: 'Cycles', kind: 'number', cell: run => about(run.estimate) + count(run.cycles)},
      ].filter(Boolean),
      runs,
    ),
  ];
}

/** `parts` come with the largest change first. Each is {label, a, b}, and a label a list of cells. */
function splitParts(diff, {title, noun, unit, parts}, notes) {
  const format = unit === 'joules' ? joules => withPrefix(joules, 'J') : count;
  const nameOf = part => part.label.filter(Boolean).join(' ');
  const shown = parts.slice(0, MOST_DIFF_BARS);
  const sides = [['a', diff.runs[0]], ['b', diff.runs[1]]];
  const whole = {label: ['Total'], a: sum(parts.map(p => p.a)), b: sum(parts.map(p => p.b))};
  const bars = groupsChart({
    title,
    estimate: diff.estimate,
    notes: [...notes, shown.length < parts.length && `The ${shown.length} largest changes of ${count(parts.length)}.`],
    names: shown.map(nameOf),
    series: seriesNamed(diff.runs.map(run => run.name)),
    axisTitle: capital(unit),
    columns: [noun, 'run', unit],
    values: shown.flatMap((part, group) =>
      sides.map(([side, run]) => ({
        group,
        value: part[side],
        series: run.name,
        label: `${nameOf(part)}, ${run.letter}: ${about(run.estimate)}${format(part[side])}`,
        cells: [nameOf(part), run.letter, part[side]],
      })),
    ),
  });
  const columnList = [
    {title: capital(noun), kind: 'code name', cell: nameOf},
    ...sides.map(([side, run]) => numberColumn(about(run.estimate) + run.letter, part => part[side], format)),
    numberColumn(`${about(diff.estimate)}Change`, ({a, b}) => b - a, change => signed(change, format)),
  ];
  return columns(bars, table(columnList, parts, {pageRows: MOST_DIFF_BARS + 2, footer: [whole]}));
}

const splitsView = (diff, splits, notes = []) =>
  splits.filter(({parts}) => parts.length > 0).map(split => splitParts(diff, split, notes));

/** One axis for both runs, so that the shorter looks shorter. */
const sharedCycles = runs => ({title: 'Cycle', domain: [0, most(runs.map(run => run.timeline.end.at(-1)))]});

function diffTimeView({runs}) {
  if (!runs.every(run => run.timeline?.end.length)) return null;
  const x = sharedCycles(runs);
  const rates = runs.flatMap(({timeline}) =>
    intervalsOf(timeline).map((interval, i) => timeline.issued[i] / (interval.x2 - interval.x)),
  );
  const y = {title: 'Machine operations a cycle', domain: [0, 1.05 * most(rates)]};
  return [
    columns(runs.map(run => operationsOverTime(run, {title: `Operations issued in ${run.letter}`, x, y}))),
    columns(runs.map(run => slotsOverTime(run, {title: `Issue slots over time in ${run.letter}`, x}))),
  ];
}

function diffEnergyView(diff) {
  const {runs, energy} = diff;
  if (!energy) return null;
  const notesOn = run => (run.is_calibrated ? [] : [`The energy of ${run.letter} is not calibrated.`]);
  const watts = runs.flatMap(run =>
    intervalsOf(run.timeline).map(({x, x2}, i) => sum(wattsByKind(run, i, x2 - x).map(([, part]) => part))),
  );
  const axes = {x: sharedCycles(runs), y: {title: 'Watts', domain: [0, 1.05 * most(watts)]}};
  return [
    energy.verdict.map(text => el('p', {class: 'lead'}, text)),
    columns(runs.map(run => powerOverTime(run, {title: `Power in ${run.letter}`, notes: notesOn(run), ...axes}))),
    splitsView(diff, energy.splits, runs.flatMap(notesOn)),
  ];
}

function diffSections(diff) {
  const {runs} = diff;
  runs.forEach((run, i) => {
    run.letter = 'AB'[i];
    run.name = `${run.letter}: ${run.file}`;
    run.estimate = run.is_estimate && `${run.letter} is an estimate.`;
    printContext.push(`${run.letter} is ${runName(run)}.`);
  });
  // A run's cause may name a folder, which a saved figure must not.
  printContext.push(...diff.caveats.map(text => text.replace(/^(Do not use the figures of .):.*/, '$1.')));
  diff.estimate = runs.map(run => run.estimate || '').join(' ').trim();
  const mixed = (id, title, draw) => ({id, title, draw, isEstimate: Boolean(diff.estimate)});
  return [
    mixed('summary', null, () => diffSummaryView(diff)),
    {
      id: 'config',
      title: 'Config',
      draw: () => (diff.config.length > 0 ? diffTable('Parameter', diff.config) : note('The configs are the same.')),
    },
    mixed('figures', 'Figures', () => (diff.figures.length > 0 ? diffTable('Figure', diff.figures) : null)),
    mixed('changes', 'What changed', () => splitsView(diff, diff.splits)),
    mixed('time', 'Over time', () => diffTimeView(diff)),
    mixed('energy', 'Energy', () => diffEnergyView(diff)),
  ];
}
