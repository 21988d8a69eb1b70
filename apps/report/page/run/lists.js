// The run's findings and its config.

function findingsView(run) {
  if (!run.findings?.length)
    return note(
      'None. The option --sanitize looks for undefined values and broken synchronisation.',
    );
  const text = (title, key, kind) => ({title, kind, key, cell: key});
  return table(
    [
      {
        title: 'Severity',
        key: ({severity}) => severity,
        cell: ({severity}) => el('span', {class: `severity-${severity}`}, severity),
      },
      text('Kind', finding => finding.kind),
      text('Place', finding => `${baseName(finding.file ?? '')}:${finding.line}`),
      text('Message', finding => finding.message, 'prose message'),
    ],
    run.findings,
  );
}

function configView(run) {
  const holder = el('div');
  const show = words =>
    fill(
      holder,
      table(
        [
          {title: 'Parameter', kind: 'code', cell: row => row.key},
          {title: 'Value', kind: 'number', cell: row => String(row.value)},
          {title: 'Unit', cell: row => row.unit},
          {title: 'Meaning', kind: 'prose', cell: row => row.help},
        ],
        run.config.filter(row => `${row.key} ${row.help}`.toLowerCase().includes(words)),
        {pageRows: 1000, kind: 'tall'},
      ),
    );
  show('');
  const oninput = event => show(event.target.value.trim().toLowerCase());
  return [
    controls(el('label', {}, el('span', {}, 'Find'), el('input', {type: 'search', oninput}))),
    holder,
  ];
}
