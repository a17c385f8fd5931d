// The step trace and collective communication, for one iteration or one rank.
const STEP_COLUMNS = ['fp_bp_us', 'refresh_us', 'interval_us', 'total_us', 'iteration_us'];
const COMMUNICATION_COLUMNS = ['stage_us', 'communication_us', 'computation_us', 'wait_us', 'transfer_us'];
const rowLink = row => detailAddress(row.rank, row.iteration);

// Ranks number the same model differently, so models are told apart by the order in which they ran.
function modelName(order) {
  const numbers = [...new Set(select('iterations', {model_order: order}).map(row => row.model))];
  return numbers[0] == null ? 'the only one' : `model ${numbers.slice(0, 4).join(' / ')}`;
}

function communicationSection(steps, iteration) {
  const models = new Map(steps.map(step => [step.rank, step.model]));
  const all = select('communication', {iteration}).filter(row => models.get(row.rank) === row.model);
  if (!all.length) return missing('collectives', 'record the collectives of this iteration');
  const {node, rows} = table('communication', all, {
    columns: ['rank', 'model', 'iteration', ...COMMUNICATION_COLUMNS], usual: 'communication_us',
    top: topSetting('communication-top'), link: rowLink});
  return [controls(topInput('communication-top')),
    barChart('communication', rows, 'rank', {computation_us: 'computation', communication_us: 'communication', stage_us: 'stage'}, false), node];
}

function iterationsView() {
  if (!tables.iterations.rows.length) return section('Step trace', missing('iterations'));
  const by = choice('by', ['iteration', 'rank'], distinct('iterations', 'rank').length > 1 ? 'iteration' : 'rank');
  const along = by === 'rank' ? 'iteration' : 'rank';
  const [values, orders] = [distinct('iterations', by), distinct('iterations', 'model_order')];
  const [value, order] = [choice(by, values), choice('model', orders)];
  const bars = choice('bars', ['grouped', 'stacked']);
  const steps = select('iterations', {[by]: value, model_order: order});
  const {node, rows} = table('iterations', steps,
      {columns: [along, 'model', by, ...STEP_COLUMNS], usual: 'total_us', top: topSetting('top'), link: rowLink});
  const series = steps.some(step => step.total_us != null) ?
      {interval_us: 'interval', fp_bp_us: 'FP to BP', refresh_us: 'refresh'} : {iteration_us: 'iteration'};
  return [
    controls(selector('Choose by', 'by', ['iteration', 'rank'], by), selector(by === 'rank' ? 'Rank' : 'Iteration', by, values, value),
        selector('Model', 'model', orders, order, modelName), selector('Bars', 'bars', ['grouped', 'stacked'], bars), topInput('top')),
    extentNote(),
    section('Step trace', note('Click a bar, or the first cell of a row, to open that rank and iteration.'),
        barChart('iterations', rows, along, series, bars === 'stacked'), node),
    by === 'iteration' && section('Collective communication', communicationSection(steps, value))];
}
