// Makes the table of a plan from what a store holds.
#pragma once

#include <string>
#include <vector>

#include "apps/sweep/plan.hpp"
#include "apps/sweep/result_table.hpp"
#include "apps/sweep/store/store.hpp"

namespace heddle::sweep {

class InputChecker;

/// A pending row for each run of the plan. Its key is that of a result whose inputs are still as
/// they were, or else a free one: a result that is out of date keeps its own, for the tables that
/// show it and for the day when the inputs change back. The row's cause then says what has changed.
ResultTable lay_out(const Plan& plan, const Store& store, InputChecker& checker);

/// Gives each row that is not ok the outcome that the store has under its key, if any. This works
/// on the table of any build.
void fill_in(ResultTable& table, const Store& store);

/// For each pending row of `table` that has had a result before, why it has none now; else "".
Cells reasons_to_run_again(const Plan& plan, const ResultTable& table, const ResultTable* earlier);

}  // namespace heddle::sweep
