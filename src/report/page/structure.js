// The structure of the run, and the diagnosis with its evidence.
const shades = rows => [...new Set(rows.map(row => Math.min(row.cluster, 11)))].sort((a, b) => (a || 99) - (b || 99));

function scatter(bursts) {
  const hidden = ['cluster', 'run', 'begin_ns', 'end_ns', 'thread'];
  const features = tables.bursts.columns.filter(c => !hidden.includes(c) && bursts.some(burst => typeof burst[c] === 'number'));
  const clustered = select('features').map(row => row.burst_column).filter(column => features.includes(column));
  const [x, y] = [choice('x', features, clustered[1] ?? 'position'), choice('y', features, clustered[0] ?? 'duration_ns')];
  const scale = column => axis(column, {type: select('features', {burst_column: column, logarithm: 1}).length &&
      bursts.every(burst => burst[column] > 0) ? 'logarithmic' : 'linear'});
  const datasets = shades(bursts).map(shade => ({
    label: clusterName(shade), backgroundColor: clusterColour(shade), pointRadius: 2.5,
    data: bursts.filter(burst => Math.min(burst.cluster, 11) === shade).map(burst => ({x: burst[x], y: burst[y]}))}));
  return [controls(selector('Across', 'x', features, x), selector('Up', 'y', features, y)),
    bursts.length < summaryValue('bursts') && note(`A sample of ${bursts.length} of the ${summaryValue('bursts')} bursts, with the longest of each cluster.`),
    chart('scatter', `${y} against ${x}`, 'scatter', {datasets}, {scales: {x: scale(x), y: scale(y)}})];
}

function alignment() {
  const rows = select('alignment');
  const hybrid = rows.some(row => row.thread > 0);
  const cells = rows.map(row => ({x: row.position, y: hybrid ? `${row.rank}.${row.thread}` : row.rank, colour: clusterColour(row.cluster),
    text: `rank ${row.rank}, column ${row.position}: ${row.cluster ? `cluster ${row.cluster}` : 'noise'}`}));
  return [legend('Ranks by column of the alignment. Cluster:', shades(rows).map(shade => [clusterColour(shade), clusterName(shade)])),
    rows.length < summaryValue('bursts') && note('This shows the first 300 columns, for the 128 most telling ranks.'),
    gridChart('alignment', 'Aligned sequences', distinct('alignment', 'position'), [...new Set(cells.map(cell => cell.y))], cells)];
}

function structureView() {
  const bursts = select('bursts');
  if (!bursts.length) return section('Structure', missing('bursts', 'record operators or bursts, not only totals'));
  return [section('Bursts', scatter(bursts)), section(`Alignment, score ${formatted(summaryValue('score'))}`, alignment()),
    section('Clusters', table('clusters', select('clusters')).node)];
}

function heatColour(share) {
  const stops = [[247, 247, 239], [221, 170, 51], [187, 85, 102], [34, 17, 68]];
  const place = 3 * Math.min(Math.max(share, 0), 0.9999);
  const [low, high] = stops.slice(Math.floor(place));
  return `rgb(${low.map((value, i) => Math.round(value + (high[i] - value) * (place % 1)))})`;
}

function heatMap() {
  const rows = select('standings').sort((a, b) => a.ratio - b.ratio);
  if (!rows.length) return missing('standings', 'record the same iterations on two or more ranks that do the same job');
  const most = Math.max(rows.at(-1).ratio, 1.2);
  const cells = rows.map(({rank, iteration, ratio}) => ({x: iteration, y: rank, colour: heatColour((ratio - 1) / (most - 1)),
    text: `rank ${rank}, iteration ${iteration}: ${ratio} times its peers' time`, href: detailAddress(rank, iteration)}));
  return [legend('Ranks by iteration; click to open one. Own time over peers\':', [0, 1, 2, 3].map(i => [heatColour(i / 3), (1 + (most - 1) * i / 3).toFixed(2)])),
    extentNote(), gridChart('heatmap', 'Heat map', distinct('standings', 'iteration'), distinct('standings', 'rank'), cells)];
}

// The ranks behind the subject of a finding, and the own time of the first few by iteration.
function evidence(subject) {
  const ranks = select('ranks').filter(row => subject === `rank ${row.rank}` || subject === row.host);
  const lines = Object.fromEntries(ranks.slice(0, 8).map(({rank}) =>
    [`rank ${rank}`, select('standings', {rank}).map(row => ({x: row.iteration, y: row.ratio}))]));
  return section(`Evidence: ${subject}`, select('findings', {subject}).map(finding => element('p', {}, finding.text)),
      Object.values(lines).some(points => points.length) && lineChart('evidence', 'iteration', 'own time over peers\'', lines),
      ranks.length > 0 && table('evidence', ranks).node);
}

function diagnosisView() {
  const subject = choice('subject', select('findings').map(finding => finding.subject), null);
  const anomalyLink = row => row.rank == null ? address({view: 'iterations', by: 'iteration', iteration: row.iteration}) : rowLink(row);
  return [subject && evidence(subject),
    section('Findings', tableOr('findings', select('findings'), note('There is no finding.'), {link: evidenceAddress})),
    section('Heat map', heatMap()),
    section('Anomalous iterations', tableOr('anomalies', select('anomalies'), note('There is none.'), {link: anomalyLink})),
    section('What if', tableOr('whatif', select('whatif'), missing('whatif'))),
    section('Ranks', table('ranks', select('ranks'), {usual: 'slowdown', link: row => address({view: 'iterations', by: 'rank', rank: row.rank})}).node),
    section('Links', tableOr('links', select('links'), missing('links')))];
}
