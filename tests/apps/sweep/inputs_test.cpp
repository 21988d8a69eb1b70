// A sweep runs a point again when something that its run used has changed, and only then.
#include "tests/apps/sweep/program_fixture.hpp"

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kTwoPoints = "axes: {latency.int: [4, 5]}";

class SweepInputs : public ProgramSweep {
 protected:
  void expect_first(const std::string& count, const std::string& before = "") const {
    const ShellResult result = sweep(before);
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_EQ(launches(), count) << result;
  }

  void expect_rerun(const std::string& before, const std::string& reason,
                    const std::string& count) const {
    EXPECT_THAT(sweep(before).out, AllOf(HasSubstr(" again: "), HasSubstr(reason))) << before;
    EXPECT_EQ(launches(), count) << before;
  }

  void expect_no_rerun(const std::string& before) const {
    const ShellResult result = sweep(before);
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_THAT(result.out, HasSubstr("; 0 to do")) << before;
  }

  /// A command that compiles C, and ends in a semicolon.
  static std::string build(const std::string& source, const std::string& options) {
    return "echo '" + source + "' | c++ -x c - " + options + ";";
  }
  static std::string library(const std::string& path, int number) {
    return build("int number(void) { return " + std::to_string(number) + "; }",
                 "-shared -fPIC -o " + path);
  }
};

TEST_F(SweepInputs, AFileInsideAnArgument) {
  define("./program, --input=in.txt");
  expect_first("2", "echo 2 >in.txt;");
  expect_no_rerun("touch in.txt;");
  expect_rerun("echo 3 >in.txt;", "1 run again: 'in.txt' has changed", "3");
  expect_rerun("rm in.txt;", "'in.txt' is gone", "1");
  expect_rerun("echo 4 >four; ln -s four in.txt;", "'in.txt' is new", "4");
  expect_rerun("echo 5 >five; ln -sf five in.txt;", "'in.txt' has changed", "5");
  expect_no_rerun("rm in.txt; echo 2 >in.txt;");
  EXPECT_EQ(launches(), "2");
}

TEST_F(SweepInputs, AFileThatNothingNamesAndThatIsOpenedForWritingToo) {
  define("./program, settings");
  expect_first("2", "echo 2 >settings.txt;");
  expect_rerun("echo 3 >settings.txt;", "'settings.txt' has changed", "3");
}

TEST_F(SweepInputs, TheNamesInAFolder) {
  define("./program, folder, data");
  expect_first("2", "mkdir data; touch data/{a,b};");
  expect_rerun("touch data/c;", "'data/c' is new", "3");
}

TEST_F(SweepInputs, WhereTheLinkToAFolderLeads) {
  define("./program, folder, data");
  expect_first("2", "mkdir -p v{1,2}/deep; touch v1/a v2/{a,b}; ln -s v1 data;");
  expect_rerun("ln -sfn v2 data;", "'data/b' is new", "3");

  define_script("./program times $(find data/ -type f | wc -l)");
  expect_first("2");
  expect_rerun("cp -r v2 v3; touch v3/deep/c; ln -sfn v3 data;", "'data/deep/c' is new", "3");
}

TEST_F(SweepInputs, WhetherAFolderElsewhereExists) {
  define_script("if [ -d ../large ]; then ./program times 9; else ./program times 1; fi");
  expect_first("9", "mkdir ../large;");
  expect_rerun("rmdir ../large;", "large' is gone", "1");
}

TEST_F(SweepInputs, TheUsersOwnFilesInTheOutputFolder) {
  define_script("./program times $(cat out/points/*.txt out/slurm/n | wc -l)");
  expect_first("2", "mkdir -p out/{points,slurm}; echo >out/points/a.txt; echo >out/slurm/n;");
  expect_no_rerun("");
  expect_rerun("echo >>out/points/a.txt;", "a.txt' has changed", "3");
  expect_rerun("echo >out/points/b.txt;", "b.txt' is new", "4");
  expect_rerun("echo >>out/slurm/n;", "n' has changed", "5");
}

TEST_F(SweepInputs, AFileThatTheRunUsesUp) {
  for (const std::string script :
       {"./program --input=in.txt; echo 0 >in.txt", "./program --input=in.txt; rm in.txt",
        "mv in.txt taken; ./program --input=taken", "mv in taken; ./program --input=taken/n"}) {
    SCOPED_TRACE(script);
    const std::string file = script.starts_with("mv in ") ? "in/n" : "in.txt";
    define_script(script);
    expect_first("2", "rm -rf taken; mkdir -p in; echo 2 >" + file + ";");
    expect_no_rerun("");
    expect_rerun("rm -rf taken; mkdir -p in; echo 3 >" + file + ";", "has changed", "3");
    expect_no_rerun("");
    EXPECT_EQ(launches(), "3");
  }
}

TEST_F(SweepInputs, ALinkedLibraryAndTheProgramBehindAScript) {
  const auto counter = [](const std::string& factor) {
    return build("int number(void), printf(const char*, ...); int main(void) { printf(\"%d\", " +
                     factor + " * number()); }",
                 "-o count -L. -ln -Wl,-rpath,$PWD");
  };
  define_script("exec ./program times $(./count)");
  expect_first("2", library("libn.so", 2) + counter("1"));
  expect_rerun(library("libn.so", 3), "libn.so' has changed", "3");
  expect_rerun(counter("10"), "'count' has changed", "30");
}

TEST_F(SweepInputs, ALibraryThatTheSearchNowFindsElsewhere) {
  define("./program, library, libn.so");
  const std::string path = "LD_LIBRARY_PATH=$PWD/near:$PWD/far";
  expect_first("2", "mkdir near far other;" + library("far/libn.so", 2) + path);
  expect_no_rerun(path + ":$PWD/other");
  expect_rerun(library("near/libn.so", 4) + path, "'near/libn.so' is new", "4");
  expect_rerun(library("other/libn.so", 3) + "LD_LIBRARY_PATH=$PWD/other",
               "LD_LIBRARY_PATH leads to another 'libn.so'", "3");
}

TEST_F(SweepInputs, AProgramThatTheSearchNowFindsElsewhere) {
  const auto tool = [](const std::string& folder_name, const std::string& number) {
    return "echo echo " + number + " >" + folder_name + "/count; chmod +x */count;";
  };
  define_script("./program times $(count)");
  const std::string path = "PATH=$PWD/near:$PWD/far:$PATH";
  expect_first("2", "mkdir near far other;" + tool("far", "2") + path);
  expect_no_rerun(path + ":$PWD/other");
  expect_rerun(tool("near", "4") + path, "'near/count' is new", "4");
  expect_rerun(tool("other", "3") + "PATH=$PWD/other:$PATH", "PATH leads to another 'count'", "3");
}

TEST_F(SweepInputs, AVariableThatTheProgramAsksForIsKeptOnlyAsADigest) {
  define("./program, variable, T");
  expect_first("1");
  expect_no_rerun("UNREAD=1");
  expect_rerun("COUNT=2-a-secret", "the variable COUNT has changed", "2");
  expect_rerun("COUNT=3", "the variable COUNT has changed", "3");
  EXPECT_EQ(shell("grep -rl a-secret out").out, "");
}

TEST_F(SweepInputs, AVariableThatAShellNames) {
  define_script("./program times ${N:-1}");
  expect_first("1");
  expect_rerun("N=2", "the variable N has changed", "2");

  define("bash, -c, 'which=APP_$1; ./program times ${!which:-${!OTHER}}', bash, SIZE");
  expect_first("3", "OTHER=M M=3");
  expect_rerun("OTHER=M M=4", "the variable M has changed", "4");
  expect_rerun("OTHER=M M=4 APP_SIZE=5", "the variable APP_SIZE has changed", "5");
}

TEST_F(SweepInputs, WhatAPythonScriptImportsAndReads) {
  const std::string python = shell("python3 -c 'import sys; print(sys.executable, end=\"\")'").out;
  if (python.empty()) GTEST_SKIP() << "there is no python3";
  folder.write("main.py", "import os, size\nos.execv('program', ['program', 'times', size.n])\n");
  folder.write("size.py", "import os\nn = os.environ.get('PROBLEM', '2')\n");
  define(python + ", main.py", kTwoPoints);
  expect_first("2 2");
  expect_no_rerun("touch plot.png; UNREAD=1");
  expect_rerun("PROBLEM=3", "the variable PROBLEM has changed", "3 3");
  expect_rerun("echo 'n = \"4\"' >size.py;", "'size.py' has changed", "4 4");
}

TEST_F(SweepInputs, WhatAStaticWrapperReads) {
  folder.write("wrap.c", R"(#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(void) {
  char text[8] = "";
  fscanf(fopen("in.txt", "r"), "%7s", text);
  execl("program", "program", "times", getenv("PROBLEM") ? getenv("PROBLEM") : text, NULL);
})");
  define("./wrap");
  expect_first("2", "c++ -x c -static wrap.c -o wrap; echo 2 >in.txt;");
  expect_no_rerun("UNREAD=1");
  expect_rerun("echo 3 >in.txt;", "'in.txt' has changed", "3");
  expect_rerun("PROBLEM=4", "the variable PROBLEM has changed", "4");
}

TEST_F(SweepInputs, ALibraryOfAPlugIn) {
  folder.write("s.yaml", "{config: minimal, workloads: [nested_branch]}");
  const std::string plugin = "--plugin plugin.so";
  shell(library("libn.so", 2) + R"(c++ -shared -o plugin.so -L. -Wl,--no-as-needed,-rpath,$PWD \
    $(find "$BUILD/examples" -name take_turns.cpp.o) -ln -L"$BUILD/lib" -lheddle)");
  EXPECT_EQ(sweep("", plugin).status, 0);
  EXPECT_THAT(sweep("LANG=C LC_ALL=C", plugin).out, HasSubstr("; 0 to do"));
  EXPECT_THAT(sweep(library("libn.so", 3), plugin).out, HasSubstr("'libn.so' has changed"));
}

TEST_F(SweepInputs, OutputsTheHostsStateAndAnotherTerminalAreNone) {
  folder.write("run.sh", R"(cat /proc/uptime /dev/null; head -c 9 /dev/urandom >>log.txt
    echo $SHLVL $SSH_TTY $SLURM_JOB_ID $TERM; ls
    work=$(mktemp -d); echo 2 >$work/n; ./program --input=$work/n; rm -r $work
    mkdir -p plots; date +%N >plots/$$; date +%N >"$1")");
  define("bash, run.sh, out.txt", kTwoPoints);
  expect_first("2 2", "touch out.txt;");
  expect_no_rerun("");
  expect_no_rerun("rm -r plots log.txt; echo edited >out.txt; mkdir ../tmp; TMPDIR=$PWD/../tmp");
  expect_no_rerun("FOO=1 SHLVL=9 SSH_TTY=/dev/pts/9 SLURM_JOB_ID=7 TERM=vt52 OLDPWD=/ LANG=C");
  EXPECT_THAT(shell("here=$PWD; cd /; heddle sweep $here/s.yaml --out $here/out").out,
              HasSubstr("; 0 to do"));
}

TEST_F(SweepInputs, ACacheCountsOnlyWhenSomeoneElseEditsIt) {
  define_script("[ -f cache ] || echo 2 >cache; echo used >>cache; ./program --input=cache",
                kTwoPoints);
  EXPECT_EQ(sweep("", "--jobs 1").status, 0);
  expect_no_rerun("");
  expect_no_rerun("rm cache;");
  EXPECT_THAT(sweep("echo 3 >cache;", "--shard 1/2").out, HasSubstr("'cache' has changed"));
  expect_rerun("", "'cache' has changed", "3 3");
  expect_no_rerun("");
}

TEST_F(SweepInputs, ACacheThatOnlyTheFirstRunFillsMayBeCleared) {
  define_script("[ -f cache ] || echo 2 >cache; ./program --input=cache", kTwoPoints);
  EXPECT_EQ(sweep("", "--jobs 1").status, 0);
  expect_no_rerun("rm cache;");
}

TEST_F(SweepInputs, ATemporaryFileInAListedFolderIsNone) {
  define_script(": >tmp.$$; ls; rm tmp.$$; ./program times 2", kTwoPoints);
  expect_first("2 2");
  expect_no_rerun("");
}

TEST_F(SweepInputs, AnOutputThatAFailedRunDidNotReachIsNone) {
  folder.write("s.yaml", R"(config: minimal
workloads:
- {name: early, exec: [./program, store, out.txt]}
- {name: late, exec: [sh, -c, './program times 1; date +%N >out.txt']})");
  sweep("", "--jobs 1");
  EXPECT_THAT(rows({"status"}), ElementsAre("invalid", "ok"));
}

TEST_F(SweepInputs, AClustersOwnVariablesAndSystemFilesAreNone) {
  folder.write("fake/scontrol", "#!/bin/sh\n");
  folder.write("fake/squeue", "#!/bin/sh\n");
  folder.write("fake/sbatch", R"(#!/bin/bash
    while [[ $1 == --* ]]; do [[ $1 == --chdir=* ]] && cd "${1#*=}"; shift; done
    OMP_NUM_THREADS=1 SLURM_ARRAY_TASK_ID=0 sh "$@" &>0.log; echo 1)");
  define_script(": $OMP_NUM_THREADS; ./program --input=in.txt");
  const ShellResult result =
      sweep("chmod +x fake/*; echo 2 >in.txt; PATH=$PWD/fake:$PATH", "--backend slurm --detach");
  EXPECT_EQ(sweep("", "--collect").status, 0) << result;
  expect_no_rerun("");

  shell(R"(sed -i 's|^\(file\t/[^\t]*/libc.so.6\t\)[0-9a-f]\{32\}|\1other|' out/points/*.inputs)");
  EXPECT_THAT(sweep("", "--collect").err, HasSubstr("libc.so.6' has changed"));
  expect_no_rerun(R"(sed -i 's|^run\t|&another-|' out/points/*.inputs;)");
  expect_rerun("echo 3 >in.txt;", "'in.txt' has changed", "3");
}

TEST_F(SweepInputs, AFolderThatIsCopiedKeepsItsResultsAndWatchesItsOwnFiles) {
  define("./program, --input=in.txt");
  expect_first("2", "echo 2 >in.txt;");
  expect_no_rerun("cp -r . ../copy; cd ../copy;");
  EXPECT_THAT(sweep("cd ../copy; echo 3 >in.txt;").out, HasSubstr("'in.txt' has changed"));
}

TEST_F(SweepInputs, AFileThatChangesDuringTheRunGivesNoResult) {
  define_script("./program --input=in.txt; : >has_read; until [ -s go ]; do sleep 0.01; done");
  const ShellResult result = shell(R"(echo 2 >in.txt; heddle sweep s.yaml --out out &
    await '[[ -e has_read ]]'; echo 3 >in.txt; echo >go; wait $!)");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(rows({"status", "cycles"}), ElementsAre("error "));
  EXPECT_THAT(rows({"cause"})[0], HasSubstr("in.txt' changed during the run"));
  expect_first("3");
}

TEST_F(SweepInputs, ATableNeverMixesTwoVersionsOfAnInput) {
  define("./program, --input=in.txt", kTwoPoints);
  expect_first("2 2", "echo 2 >in.txt;");
  sweep("echo 3 >in.txt;", "--shard 1/2");
  EXPECT_THAT(rows({"status", "warp_instructions", "cause"}),
              ElementsAre("ok 3 ", "pending  'in.txt' has changed"));
}

TEST_F(SweepInputs, CollectingAfterAChangeKeepsTheTableAndSaysSo) {
  define("./program, --input=in.txt");
  expect_first("2", "echo 2 >in.txt;");
  const ShellResult result = sweep("echo 3 >in.txt;", "--collect");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("out of date: 'in.txt' has changed"));
  EXPECT_EQ(launches(), "2");

  sweep();
  const std::string record = rows_of(folder.read("out/results.1.csv"), {"record"}).at(0);
  EXPECT_THAT(folder.read("out/" + record), HasSubstr("\"warp_instructions\": 2,"));
}

TEST_F(SweepInputs, ARunThatCannotBeTracedStillRunsButIsNeverReused) {
  define_script("./debugger && ./program times 2");
  const ShellResult result = sweep(build(
      "long ptrace(int, ...); int main(void) { return ptrace(0, 0, 0, 0) != 0; }", "-o debugger"));
  EXPECT_THAT(result.err, HasSubstr("its inputs are unknown"));
  EXPECT_EQ(launches(), "2");
  expect_rerun("", "the inputs are unknown", "2");
}

TEST_F(SweepInputs, TheHookBringsNoCppRuntime) {
  EXPECT_THAT(shell("ldd \"$BUILD/lib/heddle/libgetenv_hook.so\"").out,
              AllOf(HasSubstr("libc.so"), Not(HasSubstr("c++")), Not(HasSubstr("libgcc"))));
}

}  // namespace
}  // namespace heddle::test
