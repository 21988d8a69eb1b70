// What a one-node cluster cannot show, or not quickly: other clusters, accounts, limits, time-outs
// and kills. Scripts stand in for Slurm's commands, with the messages of its source.
#include <fmt/format.h>

#include "support/host_threads.hpp"
#include "tests/apps/sweep/sweep_fixture.hpp"

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

/// One script under the name of each command. An array waits until squeue has shown it once, and
/// then runs inside the next squeue. The functions before the file `hooks` are a test's to replace.
constexpr const char* kCommands = R"x(#!/bin/bash
cd "${0%/*}/.."
before_sbatch() { :; }; after_sbatch() { :; }; before_squeue() { :; }; after_task() { :; }
sacct() { echo 'Slurm accounting storage is disabled' >&2; exit 1; }
source hooks
refuse() { printf 'sbatch: error: %s\n' "$@" >&2; exit 1; }
first_time() { mkdir "once-$1" 2>/dev/null; }
run_array() (
  source "$1"; rm "$1"
  for ((i = 0; i < tasks; ++i)); do
    log=${output/\%a/$i}
    (cd "$folder"; TASK=$BASHPID; export TASK
     LOG=$log SLURM_ARRAY_TASK_ID=$i exec sh "${command[@]}" >>"$log" 2>&1)
    after_task >>"$log"
  done 2>/dev/null
)
cluster=${SLURM_CLUSTERS-}
[[ $0 == *sbatch ]] && cluster=${cluster:-${SBATCH_CLUSTERS-}}
while [[ $1 == --* ]]; do
  case $1 in
    --clusters=*) cluster=${1#*=} ;;
    --chdir=*) folder=${1#*=} ;;
    --output=*) output=${1#*=} ;;
    --array=*) tasks=$((${1#*-*-*-} + 1)) ;;
  esac
  shift
done
shopt -s nullglob
case ${0##*/} in
  scontrol) echo 'MaxArraySize            = 1001' ;;
  sacct) sacct ;;
  sbatch)
    before_sbatch
    echo $tasks >>accepted
    id=$(wc -l <accepted) cluster=${cluster##*,} command=("$@")
    declare -p id tasks folder output command >job.$cluster.$id
    after_sbatch
    echo "sbatch: Your allocation has 12 days left" >&2
    echo "$id${cluster:+;$cluster}" ;;
  squeue)
    before_squeue
    IFS=, read -ra names <<<"$cluster,"
    for name in "${names[@]}"; do
      [[ $name ]] && echo "CLUSTER: $name"
      echo 'ARRAY_JOB_ID|ARRAY_TASK_ID|STATE|REASON|WORK_DIR'
      for job in job.$name.*; do
        first_time $job || { run_array $job; continue; }
        source $job
        for ((i = 0; i < tasks; ++i)); do echo "$id|$i|PENDING|Priority|$folder"; done
      done
    done ;;
esac
)x";

constexpr const char* kTimedOut =
    "refuse 'Batch job submission failed: Socket timed out on send/recv operation'";

std::string breach_of(const std::string& limit) {
  return fmt::format(
      "refuse {} \"Batch job submission failed: Job violates accounting/QOS policy (job submit "
      "limit, user's size and/or time limits)\"",
      limit);
}

class FakeSlurm : public SweepTest {
 protected:
  FakeSlurm() {
    write("fake/sbatch", kCommands);
    write("hooks", "");
    shell(
        "cd fake; chmod +x sbatch; for c in squeue scontrol scancel sacct; do ln sbatch $c; done");
    define("workloads: [lanes.yaml]\naxes: {latency.int: [4, 5, 6, 7, 8]}");
  }

  ShellResult sweep_there(const std::string& options = "",
                          const std::string& variables = "") const {
    return shell(
        fmt::format("unset ${{!SLURM_@}} ${{!SBATCH_@}}; PATH=$PWD/fake:$PATH {} "
                    "heddle sweep s.yaml --out out --backend slurm {}",
                    variables, options));
  }

  void expect_all_ok(const ShellResult& result) const {
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_THAT(rows({"status"}), AllOf(testing::Not(testing::IsEmpty()), Each("ok")));
  }

  void limit_the_queue(const std::string& name, int limit) const {
    write("hooks", fmt::format(R"(before_sbatch() {{
      local queued=$tasks
      for job in job.*; do ((queued += $(source $job; echo $tasks))); done
      ((queued <= {})) || {}; }})",
                               limit, breach_of(name)));
  }

  /// One task of three runs, of which the second is the script, which can play Slurm's part.
  void define_with(const std::string& script) const {
    write("second.sh", "echo >>tries\n" + script);
    define(R"(slurm: {points_per_task: 3}
workloads:
- lanes.yaml
- {name: second, exec: [sh, second.sh]}
- {name: third, file: other.yaml})");
    write(
        "other.yaml",
        "ptx: k.ptx\nbuffers: {b: {type: u32, count: 1}}\nlaunches: [{kernel: lanes, args: [b]}]");
  }

  static std::string kill_saying(const std::string& reason) {
    return fmt::format(
        "echo 'slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2025-01-01T00:00:00 {}***' "
        ">>\"$LOG\"; kill $TASK; sleep 60",
        reason);
  }
};

TEST_F(FakeSlurm, JobsAreFollowedOnTheClusterThatTookThem) {
  define("workloads: [lanes.yaml]\nslurm: {options: ['--clusters=north,south']}");
  const ShellResult result = sweep_there();
  expect_all_ok(result);
  EXPECT_THAT(result.err, HasSubstr("job 1 on south"));
  EXPECT_EQ(read("accepted"), "1\n");
}

TEST_F(FakeSlurm, ALaterCommandFindsThemThereWithoutBeingTold) {
  EXPECT_EQ(sweep_there("--detach", "SLURM_CLUSTERS=south").status, 0);
  const ShellResult result = sweep_there("", "SLURM_CLUSTERS=north");
  expect_all_ok(result);
  EXPECT_THAT(result.err, HasSubstr("already working"));
  EXPECT_EQ(read("accepted"), "5\n");
}

TEST_F(FakeSlurm, RunsThatNoArrayHoldsGoOutBesideThoseThatOneDoes) {
  EXPECT_EQ(sweep_there("--detach --shard 1/2").status, 0);
  EXPECT_EQ(sweep_there("--detach").status, 0);
  EXPECT_EQ(read("accepted"), "3\n2\n");
}

TEST_F(FakeSlurm, AQueueThatCannotBeReadIsNotEmpty) {
  write("hooks", R"(before_squeue() {
    first_time a || first_time b || return 0
    echo 'slurm_load_jobs error: Unable to contact slurm controller (connect failure)' >&2; exit 1
  })");
  expect_all_ok(sweep_there());
  EXPECT_EQ(read("accepted"), "5\n");
}

TEST_F(FakeSlurm, AReplyWithoutEndIsCutOff) {
  write("hooks", "before_squeue() { cat /dev/zero; }");
  const ShellResult result = sweep_there();
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("the reply of 'squeue' is longer than the limit of 256 MiB"));
}

TEST_F(FakeSlurm, ARunHasTheCoresThatItsTaskWasGranted) {
  if (usable_cores() < 2) GTEST_SKIP() << "there is one core";
  write("note.sh", kNoteThreads);
  define("workloads: [{exec: [sh, note.sh]}]");
  for (const char* granted : {"", "SLURM_CPUS_ON_NODE=1", "SLURM_CPUS_ON_NODE=2"})
    sweep_there("--retry", std::string("HEDDLE_THREADS= ") + granted);
  EXPECT_EQ(read("threads"), "1\n1\n2\n");
}

TEST_F(FakeSlurm, RunsArePackedIntoAsManyTasksAsMayBeSubmitted) {
  limit_the_queue("AssocMaxSubmitJobLimit", 2);
  EXPECT_THAT(sweep_there("--detach").err, HasSubstr("submitted 5 runs"));
  expect_all_ok(sweep_there());
  EXPECT_EQ(read("accepted"), "2\n");
}

TEST_F(FakeSlurm, TasksOfAChosenSizeGoOutInWaves) {
  define("workloads: [lanes.yaml]\naxes: {latency.int: [4, 5, 6]}\nslurm: {points_per_task: 1}");
  limit_the_queue("QOSMaxSubmitJobPerUserLimit", 2);
  expect_all_ok(sweep_there());
  EXPECT_EQ(read("accepted"), "1\n1\n1\n");
}

TEST_F(FakeSlurm, AQueueThatOtherJobsFillIsWaitedFor) {
  write("job..99", "id=99 tasks=1 folder=$PWD output=/dev/null command=(-c :)");
  limit_the_queue("QOSGrpSubmitJobsLimit", 1);
  const ShellResult result = sweep_there();
  expect_all_ok(result);
  EXPECT_THAT(result.err, HasSubstr("waiting until your other jobs"));
}

TEST_F(FakeSlurm, ARefusalThatWaitingCannotMendIsAnError) {
  limit_the_queue("AssocMaxSubmitJobLimit", 0);
  ShellResult result = sweep_there();
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("AssocMaxSubmitJobLimit"));

  write("hooks", fmt::format("before_sbatch() {{ echo >>calls; {}; }}",
                             breach_of("QOSMaxWallDurationPerJobLimit")));
  result = sweep_there();
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("QOSMaxWallDurationPerJobLimit"));
  EXPECT_EQ(read("calls"), "\n");
}

TEST_F(FakeSlurm, ASubmissionThatTimedOutIsTriedAgain) {
  write("hooks", fmt::format("before_sbatch() {{ first_time a && {}; }}", kTimedOut));
  expect_all_ok(sweep_there());
  EXPECT_EQ(read("accepted"), "5\n");
}

TEST_F(FakeSlurm, OneThatGotThroughAllTheSameIsNot) {
  write("hooks", fmt::format("after_sbatch() {{ {}; }}", kTimedOut));
  expect_all_ok(sweep_there("", "SBATCH_CLUSTERS=north,south"));
  EXPECT_EQ(read("accepted"), "5\n");
}

TEST_F(FakeSlurm, OneThatGetsThroughAfterTheNextDoesNothing) {
  define("workloads: [lanes.yaml]");
  write("hooks", fmt::format(R"(after_sbatch() {{
    first_time a && mv job..1 late && {}
    run_array late; }})",
                             kTimedOut));
  expect_all_ok(sweep_there());
  ASSERT_TRUE(has("out/slurm/1/0.log"));
  EXPECT_EQ(read("out/slurm/1/0.log"), "");
  EXPECT_THAT(read("out/slurm/2/0.log"), HasSubstr("starting"));
}

TEST_F(FakeSlurm, ACommandThatDiesInSbatchLeavesItsJobsToTheNext) {
  write("hooks", "after_sbatch() { kill -KILL $PPID; }");
  sweep_there();
  expect_all_ok(sweep_there());
  EXPECT_EQ(read("accepted"), "5\n");
}

TEST_F(FakeSlurm, ARunThatOutlastsItsTaskSaysSoAndTheOthersGetTheirTurn) {
  define_with(kill_saying("DUE TO TIME LIMIT "));
  EXPECT_EQ(sweep_there().status, 1);
  EXPECT_THAT(
      rows({"status", "cause"}),
      ElementsAre("ok ", "lost its Slurm task reached the time limit (TIMEOUT); see slurm/3/0.log",
                  "ok "));
  // Once after each of the others, and once with all of a task's time.
  EXPECT_THAT(read("tries"), SizeIs(3));
}

TEST_F(FakeSlurm, TheReasonReachesTheTableWhenNobodyFollowed) {
  define_with(kill_saying("DUE TO PREEMPTION "));
  sweep_there("--detach");
  shell("fake/squeue; fake/squeue; heddle sweep s.yaml --out out --collect");
  EXPECT_THAT(rows({"status", "cause"}), ElementsAre("ok ", HasSubstr("preempted"), "pending "));

  sweep_there("--detach");
  shell("fake/squeue; fake/squeue; heddle sweep s.yaml --out out --collect");
  EXPECT_THAT(rows({"status"}), ElementsAre("ok", "lost", "ok"));
}

TEST_F(FakeSlurm, ARequeuedTaskDoesTheRunThatItWasKilledIn) {
  define("workloads: [lanes.yaml]");
  sweep_there("--detach");
  shell(R"x(printf '%s\n' "heddle: starting $(<out/slurm/1/keys)" \
    'slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2025-01-01T00:00:00 DUE TO JOB REQUEUE ***' \
    >out/slurm/1/0.log; heddle sweep s.yaml --out out --collect)x");
  EXPECT_THAT(rows({"status"}), ElementsAre("lost"));
  expect_all_ok(shell("fake/squeue; fake/squeue; heddle sweep s.yaml --out out --collect"));
}

TEST_F(FakeSlurm, ARunThatTheKernelKillsForMemorySaysSo) {
  define_with("echo last words; kill -KILL $$");
  write("hooks", R"(after_task() { echo 'slurmstepd: error: Detected 1 oom_kill event in' \
    'StepId=7.batch. Some of the step tasks have been OOM Killed.'; })");
  sweep_there();
  EXPECT_THAT(rows({"status", "cause"}),
              ElementsAre("ok ",
                          "crash killed by signal 9 (Killed); its Slurm task ran out of memory "
                          "(OUT_OF_MEMORY)",
                          "ok "));
  EXPECT_THAT(shell("cat out/points/*.log").out, HasSubstr("last words"));
}

TEST_F(FakeSlurm, TheAccountsTellOfANodeThatFailedWithoutAWord) {
  define_with("kill -KILL $TASK");
  write("hooks", R"(sacct() { echo 'JobID|State'; printf '%s_0|NODE_FAIL\n' 1 2 3 4 5; })");
  sweep_there();
  EXPECT_THAT(rows({"cause"}), ElementsAre("", HasSubstr("node of its Slurm task failed"), ""));
}

TEST_F(FakeSlurm, ATaskThatCannotStartIsGivenUpOnWithItsOwnWords) {
  write("hooks", R"(after_sbatch() { echo 'command[1]=/no/such/heddle' >>job..$id; })");
  EXPECT_EQ(sweep_there().status, 1);
  EXPECT_EQ(read("accepted"), "5\n5\n5\n");
  EXPECT_THAT(rows({"status", "cause"}),
              Each(AllOf(testing::StartsWith("lost"), HasSubstr("/no/such/heddle"))));
  expect_all_ok(shell("heddle sweep s.yaml --out out"));
}

}  // namespace
}  // namespace heddle::test
