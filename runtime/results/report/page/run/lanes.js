// Drawings of a warp's lanes, for the stepper. Lane 0 is on the left or at the top.

const LANE_COLORS = new Map([
  ['runs', '#2f9e6e'],
  ['guard is false', '#b4e0cb'],
  ['on another path', '#f5c26b'],
  ['waits', '#16a2b0'],
  ['exited or unused', '#e6e9ed'],
]);

const hasLane = (mask, lane) => lane >= 0 && ((mask >> BigInt(lane)) & 1n) === 1n;

function laneState(step, lane) {
  if (hasLane(step.active, lane)) return hasLane(step.enabled, lane) ? 'runs' : 'guard is false';
  if (hasLane(step.waiting, lane)) return 'waits';
  return hasLane(step.live, lane) ? 'on another path' : 'exited or unused';
}

function laneRow(step, width) {
  return el(
    'div',
    {class: 'lanes', style: `--lanes: ${width}`},
    range(width).map(lane => {
      const state = laneState(step, lane);
      return el(
        'span',
        {
          'data-state': state,
          title: `Lane ${lane}: ${state}`,
          style: `background: ${LANE_COLORS.get(state)}`,
        },
        lane,
      );
    }),
  );
}

function maskStrip(mask, width) {
  return el(
    'div',
    {class: 'strip', title: `0x${mask.toString(16)}`},
    range(width).map(lane => el('span', {class: hasLane(mask, lane) && 'on'})),
  );
}

/** For each lane, its stretches of steps in one state. */
function laneStretches(steps, width) {
  return range(width).flatMap(lane => {
    const stretches = [];
    steps.forEach((step, i) => {
      const series = laneState(step, lane);
      if (stretches.at(-1)?.series !== series) {
        stretches.push({
          x: i + 0.5,
          y: lane - 0.5,
          y2: lane + 0.5,
          series,
          label: `Lane ${lane}: ${series}`,
        });
      }
      stretches.at(-1).x2 = i + 1.5;
    });
    return stretches;
  });
}

/** All steps at once, with a cursor. A click calls `goTo` with the step under it. */
function laneOverview(steps, width, goTo) {
  let view = null;
  let cursor = 0;
  const values = laneStretches(steps, width);
  const specFor = pixels => {
    const spec = blocksSpec(
      {
        values,
        colors: LANE_COLORS,
        height: 128,
        x: {
          title: 'Step',
          domain: [0.5, steps.length + 0.5],
          axis: {tickMinStep: 1, labelFlush: false},
        },
        y: {
          title: 'Lane',
          domain: [width - 0.5, -0.5],
          axis: {values: distinct([0, width >> 1, width - 1]), grid: false, minExtent: 0},
        },
      },
      pixels,
    );
    spec.signals = [
      {name: 'cursor', value: cursor},
      {
        name: 'clicked',
        on: [{events: 'rect:click', update: 'round(invert("x", x())) - 1', force: true}],
      },
    ];
    spec.marks.push({
      type: 'rule',
      aria: false,
      encode: {
        update: {
          x: {scale: 'x', signal: 'cursor + 1'},
          y: {value: -4},
          y2: {signal: 'height + 4'},
          stroke: {value: '#17202b'},
          strokeWidth: {value: 2},
        },
      },
    });
    return spec;
  };
  const element = chart('Lanes over the steps', specFor, made => {
    view = made;
    // A view cannot be run again from within its own listener.
    view.addSignalListener(
      'clicked',
      (_, step) => step !== undefined && setTimeout(() => goTo(step)),
    );
  });
  const moveCursor = step => {
    cursor = step;
    view?.signal('cursor', step).runAsync();
  };
  return {element, moveCursor};
}

/** An arrow from each source lane to its receiver. */
function shuffleArrows({shuffle: {from, to}}, width) {
  const [cell, box, drop] = [32, 22, 96];
  const first = Math.min(0, ...from);
  const lanes = range(Math.max(width - 1, ...from) - first + 1).map(i => i + first);
  const middle = lane => (lane - first + 0.5) * cell;
  const isOwn = lane => lane >= 0 && lane < width;
  const laneBox = (lane, y, isUsed) => [
    svgEl('rect', {
      x: middle(lane) - cell / 2 + 1,
      y,
      width: cell - 2,
      height: box,
      rx: 3,
      fill: isUsed ? '#e9dcf7' : '#f1f3f5',
      stroke: isOwn(lane) ? 'none' : '#6f7b89',
      'stroke-dasharray': '3 2',
    }),
    svgEl('text', {x: middle(lane), y: y + 15, 'text-anchor': 'middle', fill: '#17202b'}, lane),
  ];
  const arrow = (source, receiver) => {
    const [x1, x2, tip] = [middle(source), middle(receiver), box + drop];
    const color = source === receiver ? '#aab3be' : '#8e4ec6';
    return svgEl(
      'g',
      {class: 'arrow'},
      svgEl('title', {}, `Lane ${source} to lane ${receiver}`),
      svgEl('path', {
        d: `M${x1},${box} C${x1},${box + drop / 2} ${x2},${tip - drop / 2} ${x2},${tip - 7}`,
        fill: 'none',
        stroke: color,
        'stroke-width': 1.4,
      }),
      svgEl('path', {d: `M${x2},${tip} l-4,-8 h8 z`, fill: color}),
    );
  };
  const svg = svgEl(
    'svg',
    {
      viewBox: `0 0 ${lanes.length * cell} ${2 * box + drop + 2}`,
      width: lanes.length * cell,
      'font-family': CHART_STYLE.text.font,
      'font-size': 12,
    },
    lanes.map(lane => laneBox(lane, 1, from.includes(lane))),
    lanes.filter(isOwn).map(lane => laneBox(lane, box + drop, to.includes(lane))),
    from.map((source, i) => arrow(source, to[i])),
  );
  return [
    figure('Shuffle, from source lanes to receivers', el('div', {class: 'arrows'}, svg)),
    !lanes.every(isOwn) &&
      note("Dashed lanes are in other hardware warps, and count from this warp's lane 0."),
  ];
}
