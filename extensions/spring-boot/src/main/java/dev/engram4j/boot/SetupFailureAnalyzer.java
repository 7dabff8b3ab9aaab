package dev.engram4j.boot;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Shows a mistake in the set-up as Boot's "application failed to start" report. */
final class SetupFailureAnalyzer extends AbstractFailureAnalyzer<SetupException> {
  @Override
  protected FailureAnalysis analyze(Throwable failure, SetupException cause) {
    return new FailureAnalysis(cause.description(), cause.action(), cause);
  }
}
