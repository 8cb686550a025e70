const LOUD_NOTICE =
  /_cut$|^(wide_root|rule_unmatched|server_skipped|context_capped|context_assumed|model_remote|input_split|input_reduced|input_skipped|table_assumed|query_failed|input_damaged|shell_slip|no_terminal|no_undo|files_changed|history_masked|replay_differs|unfounded)$/;

/** Something was lost, or a guard is weaker than it seems. `--quiet` still shows such a notice. */
export const isLoud = (code: string): boolean => LOUD_NOTICE.test(code);
