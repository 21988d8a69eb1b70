// The stall stack of each kernel, what its causes mean, and the kernels' shapes.

const MOST_STACKS = 12;

function stallStacks(run, causes) {
  const kernels = largestFirst(
    run.kernels.filter(kernel => kernel.cycles > 0),
    kernel => kernel.cycles,
  );
  const stacks = kernels.slice(0, MOST_STACKS);
  if (kernels.length > 1) stacks.push({name: 'whole run', slots: run.slots});
  const values = stacks.flatMap(({name, slots}, row) =>
    stackShares(slots, causes).map(({cause, from, to}) => ({
      row,
      x: from,
      x2: to,
      series: cause,
      label: `${name}, ${cause}: ${counted(slots[cause], 'slot')}, ${percent(to - from)}`,
    })),
  );
  return chart('Stall stack by kernel', width =>
    barsSpec(
      {
        values,
        names: stacks.map(stack => stack.name),
        colors: causeColors(causes),
        x: {title: 'Share of issue slots', format: '%', domain: [0, 1]},
      },
      width,
    ),
  );
}

function causeTable(run) {
  const help = {launch: 'The fixed overhead of launching', ...run.cause_help};
  return table(
    [
      {title: 'Cause', cell: causeLabel},
      {
        title: 'Share',
        kind: 'number',
        cell: cause => percent(run.slots[cause] / run.total.issue_slots.total),
      },
      {title: 'Slots', kind: 'number', cell: cause => count(run.slots[cause])},
      {title: 'Meaning', kind: 'prose', cell: cause => help[cause]},
    ],
    leadingCauses(run.slots),
  );
}

function kernelTable(run) {
  const shape = size => size?.join('×').replace(/(×1)+$/, '');
  const number = (title, key, format = count) => ({
    title,
    kind: 'number',
    key,
    cell: kernel => format(key(kernel)),
  });
  return table(
    [
      {
        title: 'Kernel',
        kind: 'code',
        key: kernel => kernel.name,
        cell: kernel => shorten(kernel.name, 50),
      },
      number('Launches', kernel => kernel.launches),
      ...(isPartlyTimed(run) ? [number('Not timed', kernel => kernel.untimed_launches)] : []),
      number('Cycles', kernel => kernel.cycles),
      number('Warp instructions', kernel => kernel.warp_instructions),
      {title: 'Grid', kind: 'number', cell: ({longest}) => shape(longest.grid)},
      {title: 'Block', kind: 'number', cell: ({longest}) => shape(longest.block)},
      {title: 'Registers', kind: 'number', cell: ({longest}) => longest.registers_per_thread},
      {
        title: 'Occupancy limit',
        cell: ({longest: {occupancy}}) =>
          occupancy && `${percent(occupancy.theoretical)} (${occupancy.limiter})`,
      },
    ],
    largestFirst(run.kernels, kernel => kernel.cycles),
    {pageRows: 20},
  );
}

function stallsView(run) {
  if (!run.timed) return run.kernels.length > 0 ? kernelTable(run) : null;
  const all = inStackOrder(leadingCauses(run.slots));
  const choices = [all, all.filter(cause => !IDLE_CAUSES.includes(cause))];
  const holder = el('div', {}, stallStacks(run, all));
  return [
    note('In each cycle each scheduler has one slot, which either issues or is lost to one cause.'),
    controls(
      menu('Slots', ['All', 'Only those of schedulers with a warp'], 0, choice =>
        fill(holder, stallStacks(run, choices[choice])),
      ),
    ),
    holder,
    causeTable(run),
    kernelTable(run),
    run.kernels.some(kernel => kernel.launches > 1) &&
      note("Shapes are those of each kernel's longest launch."),
  ];
}
