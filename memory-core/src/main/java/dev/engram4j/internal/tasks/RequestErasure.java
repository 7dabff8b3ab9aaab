package dev.engram4j.internal.tasks;

import dev.engram4j.internal.erase.Eraser;
import dev.engram4j.internal.erase.ForgetRequest;
import dev.engram4j.internal.erase.Redaction;
import dev.engram4j.internal.erase.Requested;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Task;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.text.ParsedMessage;
import java.time.Duration;
import java.util.Optional;

/** Erases for good what requests to forget have withheld, for an application that asks for that. */
final class RequestErasure implements Task {
  private final Eraser eraser;

  RequestErasure(Eraser eraser) {
    this.eraser = eraser;
  }

  @Override
  public boolean isPending(OwnerJournal journal) {
    return journal.readCached(
        state -> state.episodes().withholdings().requests().findAny().isPresent());
  }

  @Override
  public Optional<Duration> step(OwnerJournal journal, Urgency urgency) {
    eraser.redact(journal.owner(), RequestErasure::ofOldestRequest);
    return isPending(journal) ? AGAIN : DONE;
  }

  private static Redaction ofOldestRequest(OwnerState state) {
    Episode asked = state.episodes().withholdings().requests().findFirst().orElse(null);
    if (asked == null) {
      return Redaction.NONE;
    }
    // If a request's text has been edited and no longer asks for anything, only its turn is erased.
    ForgetRequest request =
        ForgetRequest.in(ParsedMessage.of(asked.text()))
            .orElse(new ForgetRequest(ForgetRequest.Target.THIS_MESSAGE, "", asked.text()));
    return Requested.of(request, state, asked.scope(), asked.place()).erasure(state, asked);
  }
}
