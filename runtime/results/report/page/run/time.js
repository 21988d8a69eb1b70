// Operations, resident warps and stalls over the run's cycles.

function intervalsOf(timeline) {
  return timeline.end.map((end, i) => {
    const start = timeline.end[i - 1] ?? 0;
    const slots = {issued: timeline.issued[i]};
    for (const [cause, counts] of Object.entries(timeline.stalls)) slots[cause] = counts[i];
    return {
      slots,
      place: {x: start, x2: end},
      name: `Cycles ${count(start)} to ${count(end)}`,
      operations: slots.issued / (end - start),
      warps: timeline.warp_cycles[i] / (end - start),
    };
  });
}

/** Adds a line and a name at the start of each launch. */
function withLaunchMarks(spec, run) {
  const launches = run.launches.filter(launch => launch.cycles > 0);
  if (launches.length < 2) return spec;
  let end = 0;
  const values = launches.map(({name, cycles}) => ({name, x: end, x2: (end += cycles)}));
  const room = 'scale("x", datum.x2) - scale("x", datum.x) - 8';
  const mark = (type, update) => ({type, from: {data: 'launches'}, aria: false, encode: {update}});
  spec.data.push({name: 'launches', values});
  spec.marks.push(
    mark('rule', {
      x: scaled('x'),
      y: {value: -14},
      y2: {signal: 'height'},
      stroke: {value: '#3c4653'},
      strokeDash: {value: [3, 3]},
    }),
    mark('text', {
      x: {...scaled('x'), offset: 4},
      y: {value: -5},
      fill: {value: '#3c4653'},
      text: {signal: `${room} > 24 ? datum.name : ""`},
      limit: {signal: room},
    }),
  );
  return spec;
}

/** The warps that the whole GPU can hold. */
function warpCapacity(run) {
  const {warps_per_sm: warps, theoretical} = run.kernels[0].longest.occupancy;
  return Math.round(warps / theoretical) * run.setting('gpu.sm_count');
}

function timeView(run) {
  if (!run.timeline?.end.length) return null;
  const intervals = intervalsOf(run.timeline);
  const x = {title: 'Cycle', domain: [0, run.timeline.end.at(-1)]};
  const overTime = (title, options) =>
    chart(title, width => withLaunchMarks(blocksSpec({x, ...options}, width), run));
  const level = (title, color, y, valueOf, format) =>
    overTime(title, {
      y,
      height: 130,
      colors: new Map([[title, color]]),
      values: intervals.map(interval => ({
        ...interval.place,
        y: 0,
        y2: valueOf(interval),
        series: title,
        label: `${interval.name}: ${format(valueOf(interval))}`,
      })),
    });
  const causes = inStackOrder(leadingCauses(run.slots));
  const capacity = warpCapacity(run);
  return [
    columns(
      level(
        'Operations issued',
        causeInfo('issued').color,
        {title: 'Machine operations a cycle'},
        ({operations}) => operations,
        real,
      ),
      level(
        'Resident warps',
        ACCENT,
        {title: "Of the GPU's warp slots", format: '%', domain: [0, 1]},
        ({warps}) => warps / capacity,
        percent,
      ),
    ),
    overTime('Issue slots over time', {
      y: {title: 'Share of issue slots', format: '%', domain: [0, 1]},
      height: 220,
      colors: causeColors(causes),
      values: intervals.flatMap(({slots, place, name}) =>
        stackShares(slots, causes).map(({cause, from, to}) => ({
          ...place,
          y: from,
          y2: to,
          series: cause,
          label: `${name}, ${cause}: ${counted(slots[cause], 'slot')}`,
        })),
      ),
    }),
  ];
}
