package dev.engram4j.internal.recall;

import dev.engram4j.internal.agent.Lesson;
import dev.engram4j.internal.agent.ToolStep;
import dev.engram4j.internal.store.format.Episode;
import java.util.List;

/**
 * A failed step of an earlier turn, from which a lesson can be drawn once the index is unlocked.
 *
 * @param task what the user had asked for
 * @param likeness how like that task is to the present one, from 0 to 1
 * @param isSentAnyway whether the model gets the step with the window or the digest
 * @param later the steps of its run that followed
 */
record Failure(
    ToolStep step,
    List<Episode> task,
    double likeness,
    boolean isSentAnyway,
    List<ToolStep> later) {

  Lesson lesson() {
    return Lesson.of(step, later);
  }
}
