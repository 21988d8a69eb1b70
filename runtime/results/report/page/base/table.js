// Tables that stay quick however long they are, because they show a page of rows at a time.
//
// A column is {title, cell(row), kind, key(row)}. Its kind is a class name, such as "number" or
// "code". A click on its title sorts by its key, if it has one.

const tableRow = (columnList, row, attributes = {}) =>
  el(
    'tr',
    attributes,
    columnList.map(column => el('td', {class: column.kind}, column.cell(row))),
  );

const textOrder = new Intl.Collator('en', {numeric: true});

/** Rows without a value come last in either direction. */
function sortedRows(rows, key, sign) {
  const compare = (a, b) => {
    if (a === null || b === null) return (a === null) - (b === null);
    return sign * (typeof a === 'number' ? a - b : textOrder.compare(a, b));
  };
  return rows
    .map(row => [key(row), row])
    .sort((a, b) => compare(a[0], b[0]))
    .map(pair => pair[1]);
}

/** `makeRow` builds a row's element. `footer` holds rows that are always shown, last. */
function table(columnList, rows, {pageRows = 100, footer = [], makeRow, kind = ''} = {}) {
  const rowElement = makeRow ?? (row => tableRow(columnList, row));
  const body = el('tbody');
  const more = button('', showMore, {class: 'more'});
  let ordered = rows;
  let shown = 0;

  function showMore() {
    body.append(...ordered.slice(shown, shown + pageRows).map(rowElement));
    shown = Math.min(shown + pageRows, ordered.length);
    more.textContent = `Show more (${count(shown)} of ${count(ordered.length)} rows)`;
    more.hidden = shown === ordered.length;
  }

  function sortBy(column, heading) {
    const rising = heading.getAttribute('aria-sort') !== 'ascending';
    headings.forEach(other => other.removeAttribute('aria-sort'));
    heading.setAttribute('aria-sort', rising ? 'ascending' : 'descending');
    ordered = sortedRows(rows, column.key, rising ? 1 : -1);
    shown = 0;
    fill(body);
    showMore();
  }

  const headings = columnList.map(column => {
    const heading = el('th', {class: column.kind, scope: 'col'});
    return fill(
      heading,
      column.key ? button(column.title, () => sortBy(column, heading)) : column.title,
    );
  });
  showMore();
  const whole = el(
    'table',
    {},
    el('thead', {}, el('tr', {}, headings)),
    body,
    el(
      'tfoot',
      {},
      footer.map(row => tableRow(columnList, row)),
    ),
  );
  return el('div', {}, el('div', {class: `scroller ${kind}`}, whole), more);
}
