package dev.engram4j.internal.agent;

import dev.engram4j.internal.support.Clip;
import java.util.regex.Pattern;

/** The default rule for which of a tool's results are failures, although it threw nothing. */
public final class FailedResults {
  /** Spring AI hands over a tool's string in JSON's quotes. "Errors: 0" is a report. */
  private static final Pattern ERROR = Pattern.compile("(?i)[\\s\"]*+error(?!s\\b)");

  private static final Pattern EXIT_CODE =
      Pattern.compile(
          "(?i)(?:exit(?:ed)?(?: with)?(?: exit)?[ _-]?(?:code|status|value)|exited with"
              + "|return[ _]?code)(?: is| was| of)?[\\s\\\\\"':=]{0,8}(-?\\d+)");

  /** A tool gives its exit code first or last. One in between is part of what it has read. */
  private static final int END_CHARS = 120;

  private FailedResults() {}

  /** Returns whether a result starts with "Error" or gives an exit code other than zero. */
  public static boolean looksFailed(String result) {
    if (ERROR.matcher(result).lookingAt()) {
      return true;
    }
    String ends =
        result.length() <= 2 * END_CHARS
            ? result
            : Clip.head(result, END_CHARS) + "\n" + result.substring(result.length() - END_CHARS);
    return EXIT_CODE.matcher(ends).results().anyMatch(code -> !code.group(1).matches("-?0+"));
  }
}
