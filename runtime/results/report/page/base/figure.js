// A titled drawing that fits its width and saves as SVG.

const CHART_STYLE = (() => {
  const font = 'Helvetica, Arial, sans-serif';
  const guide = {
    labelFont: font,
    labelFontSize: 12,
    labelColor: '#3c4653',
    titleFont: font,
    titleFontSize: 12,
    titleFontWeight: 'normal',
    titleColor: '#3c4653',
  };
  return {
    background: 'white',
    axis: {
      ...guide,
      domainColor: '#98a2ae',
      tickColor: '#98a2ae',
      gridColor: '#e9ecf0',
      titlePadding: 8,
      labelOverlap: true,
      labelSeparation: 6,
    },
    legend: {...guide, orient: 'bottom', symbolType: 'square', columnPadding: 14, labelLimit: 170},
    text: {font, fontSize: 11},
  };
})();

function saveSvg(svg, title) {
  const text = new XMLSerializer().serializeToString(svg);
  const href = URL.createObjectURL(new Blob([text], {type: 'image/svg+xml'}));
  el('a', {href, download: `${title.toLowerCase().replace(/\W+/g, '-')}.svg`}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** `holder` has, or will have, an SVG element in it. */
function figure(title, holder) {
  const save = button('Save SVG', () => saveSvg(holder.querySelector('svg'), title));
  return el(
    'figure',
    {'aria-label': title},
    el('figcaption', {}, el('h3', {}, title), save),
    holder,
  );
}

/** `specFor(width)` gives a Vega specification, and `onView` hears of each view made from it. */
function chart(title, specFor, onView = () => {}) {
  const holder = el('div', {class: 'chart', 'aria-busy': 'true'});
  let view = null;
  let drawnWidth = 0;

  async function draw() {
    if (!holder.isConnected) {
      view?.finalize();
      removeEventListener('resize', draw);
    } else if (holder.clientWidth !== drawnWidth) {
      const width = (drawnWidth = holder.clientWidth);
      const spec = {
        width,
        padding: 4,
        autosize: {type: 'fit-x', contains: 'padding'},
        ...specFor(width),
      };
      view?.finalize();
      view = new vega.View(vega.parse(spec, CHART_STYLE), {renderer: 'svg', container: holder});
      onView(view);
      await view.runAsync();
      holder.removeAttribute('aria-busy');
    }
  }

  // Its width is known once the caller has put it in the page.
  queueMicrotask(draw);
  addEventListener('resize', draw);
  return figure(title, holder);
}
