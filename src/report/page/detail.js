// One rank in one iteration: its timeline, operator statistics and computing workload.
function nameColour(name) {
  let hash = 0;
  for (let i = 0; i < name.length; i++) hash = (hash * 31 + name.charCodeAt(i)) % 9973;
  return PALETTE[hash % PALETTE.length];
}

function slicesOf(place) {
  const events = select('events', place).map(event => {
    if (event.cluster == null) return {...event, name: event.name ?? 'call', colour: '#888888'};
    const name = event.cluster < 0 ? 'filtered' : event.cluster === 0 ? 'noise' : `cluster ${event.cluster}`;
    return {...event, name: `${name}, ${event.name}`, colour: clusterColour(event.cluster)};
  });
  return [...events, ...select('spans', place).map(span => ({...span, colour: nameColour(span.name)}))];
}

// The pie follows the column that the table is sorted by, if that holds numbers.
function tableWithPie(name, rows, columns, usual) {
  const {node, order} = table(name, rows, {columns, usual});
  const summable = order.column !== 'model' && rows.some(row => typeof row[order.column] === 'number');
  return [pieChart(name, rows, summable ? order.column : usual), node];
}

function operatorSection(place) {
  const rows = select('operators', place);
  return rows.length ? tableWithPie('operators', rows, tables.operators.columns.slice(2), 'total_us') : missing('operators');
}

function workloadSection(place) {
  const tasks = new Map();
  const metrics = new Set();
  for (const {op_name, op_type, core_type, begin_ns, duration_us, metric, value} of select('workload', place)) {
    const key = `${begin_ns} ${op_name}`;
    if (!tasks.has(key)) tasks.set(key, {op_name, op_type, core_type, duration_us});
    tasks.get(key)[metric] = value;
    metrics.add(metric);
  }
  if (!tasks.size) return missing('workload');
  return tableWithPie('workload', [...tasks.values()], ['op_name', 'op_type', 'core_type', 'duration_us', ...metrics], 'duration_us');
}

function detailView() {
  const ranks = distinct('ranks', 'rank');
  const rank = choice('rank', ranks);
  const marked = [...new Set(select('iterations', {rank}).map(row => row.iteration))];
  const iterations = marked.length ? marked.sort((a, b) => a - b) : [null];
  const place = {rank, iteration: choice('iteration', iterations)};
  const choosers = controls(selector('Rank', 'rank', ranks, rank),
      selector('Iteration', 'iteration', iterations, place.iteration, value => String(value ?? 'the whole run')));
  if (!select('details', place).length) {
    const kept = select('details');
    if (!kept.length) return [choosers, missing('operators')];
    return [choosers,
      note(`To stay small, this page keeps the detail of the ${kept.length} most telling pairs of rank and iteration, and this is not one. ` +
          `\`burstline show DIR operators\` and \`burstline export\` take --rank and --iteration.`),
      table('details', kept, {link: rowLink}).node];
  }
  const slices = slicesOf(place);
  return [choosers, section('Timeline', slices.length ? timeline(slices) : missing('timeline', 'record operators with their start times')),
    section('Operator statistics', operatorSection(place)), section('Computing workload', workloadSection(place))];
}
