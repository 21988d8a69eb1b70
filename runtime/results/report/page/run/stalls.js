// The stall stack of each kernel, what its causes mean, and the kernels' shapes.

const MOST_STACKS = 12;

/** A menu of the slots that a stack covers, and draw(causes, filters) for the choice. */
function withSlotsMenu(slots, draw) {
  const all = inStackOrder(leadingCauses(slots));
  return switchable('Slots', ['All', 'Only those of schedulers with a warp'], choice =>
    choice === 0
      ? draw(all, [])
      : draw(
          all.filter(cause => !IDLE_CAUSES.includes(cause)),
          [['Slots', 'of schedulers with a warp']],
        ),
  );
}

function stallStacks(run, causes, filters) {
  const kernels = largestFirst(
    run.kernels.filter(kernel => kernel.cycles > 0),
    kernel => kernel.cycles,
  );
  const stacks = kernels.slice(0, MOST_STACKS);
  if (kernels.length > 1) stacks.push({name: 'whole run', slots: run.slots, estimated: run.estimate});
  const values = stacks.flatMap(({name, slots, estimated}, row) =>
    stackShares(slots, causes).map(({cause, from, to}) => ({
      row,
      x: from,
      x2: to,
      series: cause,
      label: `${name}, ${cause}: ${about(estimated)}${counted(slots[cause], 'slot')}, ${percent(to - from)}`,
      cells: [name, cause, slots[cause], to - from],
    })),
  );
  return barsChart({
    title: 'Stall stack by kernel',
    filters,
    estimate: run.estimate,
    notes: [kernels.length > MOST_STACKS && `The ${MOST_STACKS} longest of ${kernels.length} kernels.`],
    values,
    columns: ['kernel', 'cause', 'slots', 'share'],
    names: stacks.map(stack => stack.name),
    series: causeSeries(causes),
    x: {title: 'Share of issue slots', format: '%', domain: [0, 1]},
  });
}

function causeTable(run) {
  const help = {launch: 'The fixed overhead of launching', ...run.cause_help};
  return table(
    [
      {title: 'Cause', cell: causeLabel},
      {
        title: `${run.about}Share`,
        kind: 'number',
        cell: cause => percent(run.slots[cause] / run.total.issue_slots.total),
      },
      {title: `${run.about}Slots`, kind: 'number', cell: cause => count(run.slots[cause])},
      {title: 'Meaning', kind: 'prose', cell: cause => help[cause]},
    ],
    leadingCauses(run.slots),
  );
}

const kernelColumn = {
  title: 'Kernel',
  kind: 'code name',
  key: kernel => kernel.name,
  cell: kernel => kernel.name,
};

function kernelTable(run) {
  if (run.kernels.length === 0) return null;
  const shape = size => size?.join('×').replace(/(×1)+$/, '');
  const cycles = (number, {estimated, cycles_error: error}) =>
    estimated ? `~${count(number)} ± ${count(error)}` : count(number);
  const columnList = [
    kernelColumn,
    numberColumn('Launches', kernel => kernel.launches),
    isPartlyTimed(run) && numberColumn('Not timed', kernel => kernel.untimed_launches),
    run.estimate && numberColumn('Estimated', kernel => kernel.estimated),
    run.timed && numberColumn('Cycles', kernel => kernel.cycles, cycles),
    numberColumn('Warp instructions', kernel => kernel.warp_instructions),
    {title: 'Grid', kind: 'number', cell: ({longest}) => shape(longest.grid)},
    {title: 'Block', kind: 'number', cell: ({longest}) => shape(longest.block)},
    {title: 'Registers', kind: 'number', cell: ({longest}) => longest.registers_per_thread},
    {
      title: 'Occupancy limit',
      cell: ({longest: {occupancy}}) =>
        occupancy && `${percent(occupancy.theoretical)} (${occupancy.limiter})`,
    },
  ];
  return [
    table(
      columnList.filter(Boolean),
      largestFirst(run.kernels, kernel => kernel.cycles),
      {pageRows: 20},
    ),
    run.kernels.some(kernel => kernel.launches > 1) &&
      note(`Shapes are those of each kernel's ${run.timed ? 'longest' : 'first'} launch.`),
  ];
}

const stallsView = run => [
  note('Each slot of each scheduler in each cycle either issues or is lost to one cause.'),
  withSlotsMenu(run.slots, (causes, filters) => stallStacks(run, causes, filters)),
  causeTable(run),
  kernelTable(run),
];
