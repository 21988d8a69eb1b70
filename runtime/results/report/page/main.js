// Lays out the sections of a run or a sweep. The build joins all scripts, with this one last.

/** A section is {id, title, draw}. One whose draw() returns null has nothing to show. */
function addSection({id, title, draw}) {
  let content;
  try {
    content = draw();
  } catch (error) {
    console.error(error);
    content = note(`The data for this part is damaged: ${error.message}`);
  }
  if (content === null) return;
  document.querySelector('main').append(el('section', {id}, title && el('h2', {}, title), content));
  if (title) document.querySelector('nav').append(el('a', {href: `#${id}`}, title));
}

function showReport(data) {
  const target = data.target || data.kind;
  document.title = `${target} - Heddle`;
  document.getElementById('target').textContent = target;
  (data.kind === 'sweep' ? sweepSections(data) : runSections(data)).forEach(addSection);
}

showReport(JSON.parse(document.getElementById('data').textContent));
