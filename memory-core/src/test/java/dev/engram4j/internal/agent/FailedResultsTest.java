package dev.engram4j.internal.agent;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FailedResultsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "Error: no such file",
        "  error[E0382]: borrow of moved value",
        "\"Error: in JSON's quotes\"",
        "make: *** no rule\nExit code: 2",
        "{\"exit_code\": 127, \"stdout\": \"\"}",
        "\"{\\\"exitCode\\\":1}\"",
        "Process exited with code -9",
        "exit status 1",
        "CompletedProcess(returncode=3)"
      })
  void anErrorOrAnExitCodeOtherThanZeroIsAFailure(String result) {
    assertThat(FailedResults.looksFailed(result)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "Errors: 0",
        "No error found.",
        "exit code 0",
        "{\"exitCode\":0}",
        "Take exit 12"
      })
  void otherResultsAreNot(String result) {
    assertThat(FailedResults.looksFailed(result)).isFalse();
  }

  @Test
  void anExitCodeInTheMiddleOfAFileThatWasReadIsNoFailure() {
    String lines = "a line of the log\n".repeat(20);

    assertThat(FailedResults.looksFailed(lines + "exit code 1\n" + lines)).isFalse();
    assertThat(FailedResults.looksFailed(lines + lines + "exit code 1")).isTrue();
  }
}
