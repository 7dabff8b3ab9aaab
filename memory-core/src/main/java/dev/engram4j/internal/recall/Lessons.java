package dev.engram4j.internal.recall;

import dev.engram4j.internal.agent.ToolStep;
import dev.engram4j.internal.recall.FailureFinder.Failure;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The failures that one recall found, and the lessons that they hold for this run. Immutable. */
final class Lessons {

  /** The likeness from which two tasks count as alike. */
  private static final double LIKE_TASK = 0.5;

  /** Drawing a lesson reads some dozens of steps, so only the likeliest failures are tried. */
  private static final int MOST_TRIED = 40;

  // A lesson's worth is multiplied by these: if its cure is not proven, if it has no cure, and once
  // for each better lesson on a like error.
  private static final double UNPROVEN = 0.85;
  private static final double UNCURED = 0.7;
  private static final double REPEATED = 0.9;

  /** A lesson for the start of a task. */
  record Ranked(String task, Lesson lesson, double worth) {}

  /** Those whose task is most like the present one come first, and among equals the newest. */
  private final List<Failure> failures;

  /** Takes failures newest first. */
  Lessons(List<Failure> failures) {
    this.failures =
        failures.stream().sorted(Comparator.comparingDouble(Failure::likeness).reversed()).toList();
  }

  /** Returns the lessons of like tasks, best first, and one for each error. */
  List<Ranked> forTask() {
    List<Ranked> drawn =
        failures.stream()
            .filter(failure -> failure.likeness() >= LIKE_TASK && !failure.isSentAnyway())
            .limit(MOST_TRIED)
            .map(Lessons::draw)
            .sorted(Comparator.comparingDouble(Ranked::worth).reversed())
            .toList();
    List<Ranked> distinct = new ArrayList<>();
    for (Ranked next : drawn) {
      ToolStep step = next.lesson().failure();
      List<ToolStep> alike =
          distinct.stream()
              .map(better -> better.lesson().failure())
              .filter(known -> Lesson.recurs(known, step.tool(), step.arguments(), step.result()))
              .toList();
      if (alike.stream().noneMatch(known -> known.result().equals(step.result()))) {
        double worth = next.worth() * Math.pow(REPEATED, alike.size());
        distinct.add(new Ranked(next.task(), next.lesson(), worth));
      }
    }
    distinct.sort(Comparator.comparingDouble(Ranked::worth).reversed());
    return distinct;
  }

  /** Returns the lesson with a cure for an error that has just occurred, whatever its task was. */
  Optional<Lesson> forError(String tool, String arguments, String error) {
    return failures.stream()
        .filter(failure -> Lesson.recurs(failure.step(), tool, arguments, error))
        .sorted(Comparator.comparing(failure -> !failure.step().result().equals(error)))
        .limit(MOST_TRIED)
        .map(failure -> Lesson.of(failure.step(), failure.later()))
        .filter(lesson -> !lesson.cure().isEmpty())
        .min(Comparator.comparing(lesson -> !lesson.isProven()));
  }

  private static Ranked draw(Failure failure) {
    Lesson lesson = Lesson.of(failure.step(), failure.later());
    double factor = lesson.cure().isEmpty() ? UNCURED : lesson.isProven() ? 1 : UNPROVEN;
    return new Ranked(failure.task(), lesson, failure.likeness() * factor);
  }
}
