package dev.engram4j.internal.recall;

import dev.engram4j.internal.agent.ToolStep;
import dev.engram4j.internal.support.Clip;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;

/**
 * A failed step, with the steps that cured it.
 *
 * <p>Nobody says what the cure was, so it is inferred from the successful steps that followed. It
 * ends with the retry, if the same call later worked, and otherwise consists of the steps that
 * share most words with the call and its error. After {@code helm upgrade} has failed, that picks
 * {@code helm rollback} and passes over {@code ls}.
 *
 * @param cure in order; empty if nothing that followed bears on the failure
 */
record Lesson(ToolStep failure, List<ToolStep> cure) {
  /** How many of the following steps may hold the retry. */
  static final int REACH = 30;

  /** Without a retry to end it, a cure must follow within so many steps. */
  private static final int NEAR = 8;

  private static final int MOST_STEPS = 3;

  /** A retry has the same tool and first words: a shell's command and verb, or a record's id. */
  private static final int OPENING_WORDS = 2;

  /** A step belongs to the cure if it is at least this share as like the failure as the best. */
  private static final double FOLLOWER = 0.5;

  private static final double SAME_ERROR = 0.75;

  /** An error with fewer words, such as "exit code 1", does not say what went wrong. */
  private static final int TELLING_WORDS = 4;

  private static final int ARGUMENT_CHARS = 160;
  private static final int CONTEXT_CHARS = 30;
  private static final int ERROR_CHARS = 240;
  private static final int RESULT_CHARS = 60;

  /** Draws the lesson from a failure and the steps of its run that followed. */
  static Lesson of(ToolStep failure, List<ToolStep> later) {
    List<ToolStep> worked = later.stream().filter(step -> !step.failed()).toList();
    for (int i = 0; i < worked.size(); i++) {
      ToolStep retry = worked.get(i);
      if (isSameCall(failure, retry.tool(), retry.arguments())) {
        List<ToolStep> between = worked.subList(0, i);
        List<ToolStep> cure = new ArrayList<>(mostAlike(failure, between, MOST_STEPS - 1));
        if (cure.isEmpty() && retry.arguments().equals(failure.arguments())) {
          // The call itself is unchanged, so something just before it must have made the change.
          cure.addAll(between.subList(Math.max(0, i - MOST_STEPS + 1), i));
        }
        cure.add(retry);
        return new Lesson(failure, cure);
      }
    }
    List<ToolStep> near = worked.subList(0, Math.min(NEAR, worked.size()));
    return new Lesson(failure, mostAlike(failure, near, MOST_STEPS));
  }

  /** Returns whether a call has failed as an earlier step did. */
  static boolean recurs(ToolStep failure, String tool, String arguments, String error) {
    if (!failure.tool().equals(tool)) {
      return false;
    }
    TellingWords known = TellingWords.ofError(failure.result());
    return (known.likeness(TellingWords.ofError(error)) >= SAME_ERROR
            || failure.result().equals(error))
        && (known.size() >= TELLING_WORDS || isSameCall(failure, tool, arguments));
  }

  /** Returns whether the cure is proven, because the call that failed then worked. */
  boolean isProven() {
    ToolStep last = cure.isEmpty() ? null : cure.get(cure.size() - 1);
    return last != null && isSameCall(failure, last.tool(), last.arguments());
  }

  /**
   * Returns the lines of the block: one for the failure, and one for each step of the cure.
   *
   * @param occasion words to follow the day of the failure, or an empty string
   */
  String lines(String occasion) {
    ToolStep last = cure.isEmpty() ? failure : cure.get(cure.size() - 1);
    LocalDate day = LocalDate.ofInstant(failure.outcome().time(), failure.outcome().zone());
    String failed = failure.describe(brief(failure, last), ERROR_CHARS);
    StringJoiner lines = new StringJoiner("\n  then ", "- ", "\n");
    lines.add(Block.escape(day + occasion + ": " + failed));
    cure.forEach(
        step -> lines.add(Block.escape(step.describe(brief(step, failure), RESULT_CHARS))));
    return lines.toString();
  }

  private static boolean isSameCall(ToolStep step, String tool, String arguments) {
    return step.tool().equals(tool)
        && TellingWords.of(step.arguments()).opensLike(TellingWords.of(arguments), OPENING_WORDS);
  }

  private static List<ToolStep> mostAlike(ToolStep failure, List<ToolStep> steps, int most) {
    record Alike(int at, double likeness) {}
    TellingWords ofCall = TellingWords.of(failure.arguments() + " " + failure.result());
    TellingWords withTool =
        TellingWords.of(failure.tool() + " " + failure.arguments() + " " + failure.result());
    List<Alike> candidates = new ArrayList<>();
    for (int at = 0; at < steps.size(); at++) {
      ToolStep step = steps.get(at);
      // That one shell runs both commands does not relate them; helm_upgrade and helm_rollback are.
      double likeness =
          step.tool().equals(failure.tool())
              ? ofCall.likeness(TellingWords.of(step.arguments()))
              : withTool.likeness(TellingWords.of(step.tool() + " " + step.arguments()));
      candidates.add(new Alike(at, likeness));
    }
    double best = candidates.stream().mapToDouble(Alike::likeness).max().orElse(0);
    return candidates.stream()
        .filter(one -> one.likeness() > 0 && one.likeness() >= FOLLOWER * best)
        .sorted(Comparator.comparingDouble(Alike::likeness).reversed())
        .limit(most)
        .sorted(Comparator.comparingInt(Alike::at))
        .map(one -> steps.get(one.at()))
        .toList();
  }

  /** Returns a step's arguments or, if they are long, the part in which another call differs. */
  private static String brief(ToolStep step, ToolStep other) {
    String own = step.arguments();
    String theirs = other.arguments();
    if (own.length() <= ARGUMENT_CHARS || !step.tool().equals(other.tool()) || own.equals(theirs)) {
      return Clip.ends(own, ARGUMENT_CHARS);
    }
    int shortest = Math.min(own.length(), theirs.length());
    int start = 0;
    while (start < shortest && own.charAt(start) == theirs.charAt(start)) {
      start++;
    }
    int tail = 0;
    while (tail < shortest - start
        && own.charAt(own.length() - 1 - tail) == theirs.charAt(theirs.length() - 1 - tail)) {
      tail++;
    }
    int from = Clip.boundary(own, Math.max(0, start - CONTEXT_CHARS));
    return Clip.passage(
        own, from, Math.min(ARGUMENT_CHARS, own.length() - tail + CONTEXT_CHARS - from));
  }
}
