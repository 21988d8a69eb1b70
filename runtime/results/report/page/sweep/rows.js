// The sweep's rows, as a table that sorts by any column.

function rowsView(sweep) {
  const {status} = sweep.data;
  const label = ({name, cells, isNumeric}) => ({
    title: name,
    cell: row => cells[row],
    key: row => (isNumeric ? Number(cells[row]) : cells[row]),
  });
  const number = ({name, cells}) => ({
    title: name,
    kind: 'number',
    key: row => cells[row],
    cell: row => cells[row] !== null && real(cells[row]),
  });
  const prose = name => ({title: name, kind: 'prose', cell: row => sweep.data[name][row]});
  const usual = ['cycles', 'speedup', 'ipc', 'simd_efficiency'].map(name => sweep.figure(name));
  return table(
    [
      ...[sweep.workload, ...sweep.pointColumns].map(label),
      {
        title: 'status',
        key: row => status[row],
        cell: row => el('span', {class: status[row] !== 'ok' && 'severity-error'}, status[row]),
      },
      ...distinct([...usual, sweep.metric])
        .filter(Boolean)
        .map(number),
      ...['cause', 'warnings'].filter(name => sweep.data[name].some(Boolean)).map(prose),
    ],
    sweep.chosen(sweep.rows),
    {kind: 'tall'},
  );
}
