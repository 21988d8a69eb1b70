// The words that shuffles moved from each lane to each other.

function shufflesView(run) {
  const {shuffle} = run.total;
  if (!shuffle?.operations || !shuffle.traffic?.length) return null;
  const lanes = Math.round(Math.sqrt(shuffle.traffic.length));
  const values = shuffle.traffic
    .map((words, bin) => {
      const [from, to] = [Math.floor(bin / lanes), bin % lanes];
      return {
        x: to,
        y: from,
        value: words,
        label: `Lane ${from} to lane ${to}: ${counted(words, 'word')}`,
      };
    })
    .filter(cell => cell.value > 0);
  const matrix = chart('Shuffle traffic', width =>
    gridSpec({
      values,
      title: 'Words',
      zero: true,
      height: Math.min(width - 50, 480),
      x: {title: 'Receiving lane', domain: range(lanes)},
      y: {title: 'Source lane', domain: range(lanes)},
    }),
  );
  return columns(
    matrix,
    el(
      'div',
      {},
      tiles([
        ['Shuffles', count(shuffle.operations)],
        ['Words moved', count(sum(shuffle.traffic))],
        ['Passes a shuffle', (shuffle.passes / shuffle.operations).toFixed(2)],
        ['Conflict passes', count(shuffle.conflicts)],
        ['Network busy', percent(shuffle.utilization)],
        ['Topology', run.setting('shuffle.topology')],
      ]),
      note('A cell counts the words that went from the lane of its row to the lane of its column.'),
    ),
  );
}
