// The memory hierarchy: what each level served, what passed between them, and who waited.

const SECTOR_BYTES = 32;
const LATENCY_BIN_CYCLES = 32;

const memoryLevel = (name, headline, ...details) =>
  el(
    'div',
    {class: 'level'},
    el('h3', {}, name),
    el('strong', {}, headline),
    details.map(text => el('span', {}, text)),
  );

const memoryLink = (read, written) =>
  el(
    'div',
    {class: 'link'},
    el('span', {class: 'reads'}, `${bytes(read * SECTOR_BYTES)} read`),
    el('span', {class: 'writes'}, `${bytes(written * SECTOR_BYTES)} written`),
  );

function hierarchy({global_memory: global, l1, l2, dram}) {
  const hits = (cache, lookups) => (lookups > 0 ? `${percent(cache.hit_rate)} hits` : 'no lookups');
  return el(
    'div',
    {class: 'hierarchy'},
    memoryLevel(
      'Warps',
      counted(global.requests, 'request'),
      `${global.sectors_per_request.toFixed(1)} sectors each`,
    ),
    memoryLink(l1.load_sectors + l1.bypassed_sectors, l1.written_sectors),
    memoryLevel('L1', hits(l1, l1.load_sectors), `of ${counted(l1.load_sectors, 'sector')}`),
    memoryLink(l1.missed_sectors + l1.bypassed_sectors, l1.written_sectors),
    memoryLevel('L2', hits(l2, l2.read_sectors), `of ${counted(l2.read_sectors, 'sector')}`),
    memoryLink(dram.read_sectors, dram.written_sectors),
    memoryLevel(
      'DRAM',
      `${dram.bandwidth_gbs.toFixed(1)} GB/s`,
      'utilization' in dram && `${percent(dram.utilization)} of its peak`,
      'row_hit_rate' in dram && `${percent(dram.row_hit_rate)} row hits`,
    ),
  );
}

function memoryWaitsChart(waits) {
  const names = distinct(['shared', 'constant', 'l1', 'l2', 'dram', ...Object.keys(waits)]);
  const values = names.map((name, row) => ({
    row,
    x: 0,
    x2: waits[name] ?? 0,
    series: 'memory_dependency',
    label: `${name}: ${counted(waits[name] ?? 0, 'slot')}`,
  }));
  return chart('Memory waits by the level that served them', width =>
    barsSpec(
      {values, names, colors: causeColors(['memory_dependency']), x: {title: 'Issue slots lost'}},
      width,
    ),
  );
}

function latencyChart(bins) {
  const values = bins
    .map((loads, bin) => {
      const [x, x2] = [bin * LATENCY_BIN_CYCLES, (bin + 1) * LATENCY_BIN_CYCLES];
      const cycles = bin + 1 < bins.length ? `${x} to ${x2 - 1}` : `${x} or more`;
      return {
        x,
        x2,
        y: 0,
        y2: loads,
        series: 'loads',
        label: `${cycles} cycles: ${counted(loads, 'load')}`,
      };
    })
    .filter(bin => bin.y2 > 0);
  const isOpen = bins.at(-1) > 0;
  return chart('Latency of global loads', width =>
    blocksSpec(
      {
        values,
        colors: new Map([['loads', ACCENT]]),
        height: 130,
        y: {title: 'Loads'},
        x: {
          title: isOpen ? 'Cycles; the last bar has all longer ones' : 'Cycles',
          domain: [0, values.at(-1).x2 + LATENCY_BIN_CYCLES],
        },
      },
      width,
    ),
  );
}

function memoryView(run) {
  const {
    global_memory: global,
    shared_memory: shared,
    local_memory: local,
    memory_stalls: waits,
  } = run.total;
  if (!global) return null;
  const hasCaches = run.total.l1 && run.total.l2 && run.total.dram;
  return [
    hasCaches
      ? hierarchy(run.total)
      : note('This config has one flat memory latency, and no caches.'),
    tiles([
      !hasCaches && ['Global requests', count(global.requests)],
      global.loads > 0 && ['Mean load latency', `${count(global.mean_latency)} cycles`],
      ['Shared accesses', count(shared.accesses)],
      ['Bank conflicts', count(shared.bank_conflicts)],
      ['Local requests', count(local.requests)],
    ]),
    columns(
      sum(Object.values(waits)) > 0 && memoryWaitsChart(waits),
      sum(global.latency ?? []) > 0 && latencyChart(global.latency),
    ),
  ];
}
