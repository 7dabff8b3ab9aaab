package dev.engram4j.internal.chat;

import dev.engram4j.ForgetRequest.Outcome;
import dev.engram4j.internal.erase.Asker;
import dev.engram4j.internal.erase.Notices;
import dev.engram4j.internal.erase.Ruling;
import dev.engram4j.internal.journal.OfflineView;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.Since;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads an owner without the store, as it will be once its waiting turns are stored. */
record OfflineSource(OfflineView view, Access offline, List<WaitingTurn> waiting, Since began)
    implements JournalPass.Source {
  private static final Logger log = LoggerFactory.getLogger(OfflineSource.class);

  @Override
  public OwnerJournal open() {
    waiting.forEach(one -> view.applyOnce(one, () -> replay(one)));
    return view.journal();
  }

  /** A request holds at once in the view. The store gets it with its turn. */
  @Override
  public Optional<Ruling> rule(Asker asker, String message) {
    Optional<Ruling> foreseen = offline.requests().consider(asker, message);
    Optional<Ruling> made =
        offline.requests().mayChange(message)
            ? offline.requests().honour(asker, message)
            : Optional.empty();
    // What matches nothing in a part of the past may still match once the turn is stored.
    return made.filter(ruling -> ruling.outcome() == Outcome.UNDONE)
        .or(() -> foreseen)
        .flatMap(
            ruling ->
                view.isWhole() || ruling.outcome() != Outcome.NO_MATCH
                    ? Optional.of(ruling)
                    : Optional.of(ruling.telling(Notices.UNHEARD))
                        .filter(any -> offline.requests().mayChange(message)))
        .map(Ruling::unstored);
  }

  /** The view's later commits are in no store, so they say nothing of what was erased there. */
  @Override
  public Since since(OwnerJournal journal) {
    return began;
  }

  private void replay(WaitingTurn one) {
    try {
      one.turn.writeTo(offline, one.delivery());
    } catch (RuntimeException e) {
      log.debug("A waiting turn is left out. The attempt to store it will report why.", e);
    }
  }
}
