// Draws the view that the address names.
const VIEWS = {
  summary: ['Summary', summaryView], iterations: ['Iterations', iterationsView], detail: ['Rank and iteration', detailView],
  preparation: ['Data preparation', preparationView], structure: ['Structure', structureView], diagnosis: ['Diagnosis', diagnosisView],
};

function render() {
  const before = settings.get('view');
  settings = new URLSearchParams(location.hash.slice(1));
  const view = choice('view', Object.keys(VIEWS));
  const [focused, scrolled] = [document.activeElement?.id, scrollY];
  Object.values(Chart.instances).forEach(old => old.destroy());
  drawings = [];
  document.querySelector('nav').replaceChildren(...Object.entries(VIEWS).map(([name, [title]]) =>
    element('a', {id: `view-${name}`, href: address({view: name}), 'aria-current': name === view && 'page'}, title)));
  document.getElementById('verdict').hidden = view !== 'summary';
  document.querySelector('main').replaceChildren(element('div', {}, VIEWS[view][1]()));
  drawings.forEach(draw => draw());
  if (focused) document.getElementById(focused)?.focus({preventScroll: true});
  scrollTo(0, settings.get('view') === before ? scrolled : 0);
  document.body.dataset.shown = location.hash;
}

loadTables().then(() => {
  let width = innerWidth;
  addEventListener('hashchange', render);
  addEventListener('resize', () => width !== innerWidth && (width = innerWidth, render()));
  render();
});
