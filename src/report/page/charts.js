// Charts, in the palette of the figures.
const PALETTE = ['#004488', '#ddaa33', '#bb5566', '#88ccee', '#117733',
  '#eeccdd', '#552255', '#44aa99', '#665511', '#eeee99'];
const GREY = '#b4b4b4';
const clusterColour = cluster => cluster === 0 ? '#000000' : PALETTE[cluster - 1] ?? GREY;
const clusterName = cluster => cluster === 0 ? 'noise' : cluster > PALETTE.length ? '11+' : String(cluster);

// What needs its element to be on the page before it can draw.
let drawings = [];

function chart(id, label, type, data, options = {}) {
  const canvas = element('canvas', {id: `${id}-chart`, role: 'img', 'aria-label': label});
  drawings.push(() => new Chart(canvas, {type, data, options: {animation: false, maintainAspectRatio: false, ...options}}));
  return element('div', {class: 'chart'}, canvas);
}

const axis = (text, more = {}) => ({title: {display: true, text}, ...more});

// Bars of times in microseconds. A click opens the row's rank and iteration.
function barChart(id, rows, along, series, stacked) {
  const datasets = Object.entries(series).map(([column, label], i) =>
    ({label, backgroundColor: PALETTE[i], data: rows.map(row => row[column] == null ? null : row[column] / 1e3)}));
  const onClick = (event, bars) => {
    if (bars.length) location.hash = detailAddress(rows[bars[0].index].rank, rows[bars[0].index].iteration);
  };
  return chart(id, `${Object.values(series).join(', ')} by ${along}`, 'bar', {labels: rows.map(row => row[along]), datasets},
      {onClick, scales: {x: axis(along, {stacked}), y: axis('time (ms)', {stacked})}});
}

// `lines` maps a name to its points.
function lineChart(id, xName, yName, lines) {
  const datasets = Object.entries(lines).map(([label, data], i) => ({
    label, data, borderColor: PALETTE[i % 10], backgroundColor: PALETTE[i % 10], borderWidth: 1.5,
    pointRadius: data.length > 100 ? 0 : 2.5}));
  return chart(id, `${yName} by ${xName}`, 'line', {datasets},
      {scales: {x: axis(xName, {type: 'linear', ticks: {precision: 0}}), y: axis(yName, {beginAtZero: true})},
        plugins: {legend: {display: datasets.length > 1}}});
}

// The sum of a column for each operator type: the nine largest, and the rest together.
function pieChart(id, rows, column) {
  const sums = new Map();
  for (const row of rows) sums.set(row.op_type, (sums.get(row.op_type) ?? 0) + (row[column] ?? 0));
  const parts = [...sums].sort((a, b) => b[1] - a[1]);
  const rest = parts.splice(9);
  if (rest.length) parts.push([`${rest.length} more`, rest.reduce((sum, part) => sum + part[1], 0)]);
  const short = text => text.length > 40 ? `${text.slice(0, 14)}…${text.slice(-24)}` : text;
  return chart(id, `${column} by operator type`, 'pie',
      {labels: parts.map(part => short(String(part[0]))),
        datasets: [{data: parts.map(part => part[1]), backgroundColor: [...PALETTE.slice(0, 9), GREY]}]},
      {plugins: {title: {display: true, text: `${column} by operator type`}, legend: {position: 'right'}}});
}

// Sizes a canvas to the page and the screen, and gives its context in page pixels.
function surface(canvas, height) {
  canvas.style.height = `${height}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext('2d');
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = '12px system-ui, sans-serif';
  context.textBaseline = 'middle';
  return context;
}

// Cells {x, y, colour, text, href} on the sorted labels `xs` and `ys`; later cells lie on top.
function gridChart(id, label, xs, ys, cells) {
  const [left, bottom] = [48, 22];
  const rowHeight = Math.min(22, 420 / ys.length);
  const height = rowHeight * ys.length + bottom;
  const [column, line] = [xs, ys].map(labels => new Map(labels.map((text, place) => [text, place])));
  const readout = element('div', {class: 'readout note'});
  const cellWidth = () => (canvas.clientWidth - left) / xs.length;
  const cellAt = event => {
    const [x, y] = [xs[Math.floor((event.offsetX - left) / cellWidth())], ys[Math.floor(event.offsetY / rowHeight)]];
    return cells.find(cell => cell.x === x && cell.y === y);
  };
  const canvas = element('canvas', {id, class: 'drawn', role: 'img', 'aria-label': label,
    onmousemove: event => readout.textContent = cellAt(event)?.text ?? '',
    onclick: event => location.hash = cellAt(event)?.href ?? location.hash});
  drawings.push(() => {
    const context = surface(canvas, height);
    const width = cellWidth();
    for (const cell of cells) {
      context.fillStyle = cell.colour;
      context.fillRect(left + column.get(cell.x) * width, line.get(cell.y) * rowHeight,
          Math.ceil(width), rowHeight > 8 ? rowHeight - 1 : Math.ceil(rowHeight));
    }
    context.fillStyle = '#333';
    for (let i = 0; i < ys.length; i += Math.ceil(16 / rowHeight)) context.fillText(ys[i], 0, Math.max((i + 0.5) * rowHeight, 6));
    context.textAlign = 'center';
    for (let i = 0; i < xs.length; i += Math.ceil(48 / width)) context.fillText(xs[i], left + (i + 0.5) * width, height - 8);
  });
  return [canvas, readout];
}

const legend = (title, entries) => element('p', {class: 'note'}, title,
    entries.map(([colour, text]) => [element('span', {class: 'swatch', style: `background: ${colour}`}), text]));
