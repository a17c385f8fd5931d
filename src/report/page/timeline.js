// A timeline of slices {begin_ns, duration_ns, lane, name, colour}. Its window goes into the address
// without redrawing the page.
const LANE_HEIGHT = 22;
const LANE_LABELS = 130;

function drawTimeline(canvas, slices, lanes, from, to) {
  const context = surface(canvas, (lanes.length + 1) * LANE_HEIGHT);
  const scale = (canvas.clientWidth - LANE_LABELS) / (to - from);
  for (const slice of slices) {
    const left = Math.max(slice.begin_ns - from, 0) * scale;
    const right = (Math.min(slice.begin_ns + slice.duration_ns, to) - from) * scale;
    if (right < left) continue;
    const top = lanes.indexOf(slice.lane) * LANE_HEIGHT;
    context.fillStyle = slice.colour;
    context.fillRect(LANE_LABELS + left, top, Math.max(right - left - 0.5, 0.5), LANE_HEIGHT - 3);
    context.fillStyle = parseInt(slice.colour.slice(3, 5), 16) > 0x90 ? '#000' : '#fff';
    if (right - left > 40) {
      context.fillText(slice.name.slice(0, (right - left) / 7.5), LANE_LABELS + left + 3, top + LANE_HEIGHT / 2 - 1, right - left - 6);
    }
  }
  context.fillStyle = '#333';
  lanes.forEach((lane, i) => context.fillText(lane, 0, (i + 0.45) * LANE_HEIGHT, LANE_LABELS - 8));
  for (let i = 0; i <= 4; i++) {
    context.textAlign = i === 0 ? 'left' : i === 4 ? 'right' : 'center';
    context.fillText(describeTime(from + i * (to - from) / 4), LANE_LABELS + i * (to - from) * scale / 4, (lanes.length + 0.5) * LANE_HEIGHT);
  }
}

function timeline(slices) {
  const lanes = [...new Set(slices.map(slice => slice.lane))];
  const end = slices.reduce((most, slice) => Math.max(most, slice.begin_ns + slice.duration_ns), 1);
  let [from, to] = [Number(settings.get('from')) || 0, Number(settings.get('to')) || end];
  const draw = () => drawTimeline(canvas, slices, lanes, from, to);
  const show = (start, width) => {
    width = Math.min(Math.max(width, 100), end);
    from = Math.round(Math.min(Math.max(start, 0), end - width));
    to = from + Math.round(width);
    settings.set('from', from);
    settings.set('to', to);
    history.replaceState(null, '', `#${settings}`);
    draw();
  };
  const zoom = (factor, at = (from + to) / 2) => show(at - (at - from) * factor, (to - from) * factor);
  const pan = share => show(from + share * (to - from), to - from);
  const timeAt = event => from + (event.offsetX - LANE_LABELS) / (canvas.clientWidth - LANE_LABELS) * (to - from);
  const actions = [
    ['in', 'Zoom in', '+', () => zoom(0.5)], ['out', 'Zoom out', '-', () => zoom(2)],
    ['earlier', 'Earlier', 'ArrowLeft', () => pan(-0.25)], ['later', 'Later', 'ArrowRight', () => pan(0.25)],
    ['all', 'All', '0', () => show(0, end)]];
  const readout = element('div', {class: 'readout note'}, 'Scroll to zoom and drag to move; or use +, - and the arrow keys.');
  const canvas = element('canvas', {
    id: 'timeline', class: 'drawn', tabindex: 0, role: 'img', 'aria-label': 'Timeline',
    onkeydown: event => actions.find(action => action[2] === event.key)?.[3](),
    onwheel: event => {
      event.preventDefault();
      zoom(event.deltaY > 0 ? 1.25 : 0.8, timeAt(event));
    },
    onmousemove: event => {
      if (event.buttons) return pan(-event.movementX / (canvas.clientWidth - LANE_LABELS));
      const [time, lane] = [timeAt(event), lanes[Math.floor(event.offsetY / LANE_HEIGHT)]];
      const slice = slices.findLast(s => s.lane === lane && s.begin_ns <= time && time <= s.begin_ns + s.duration_ns);
      readout.textContent = slice ? `${describeTime(slice.duration_ns)}: ${slice.name}` : '';
    }});
  drawings.push(draw);
  return [controls(actions.map(([id, label, , onclick]) => element('button', {id: `timeline-${id}`, onclick}, label))), canvas, readout];
}
