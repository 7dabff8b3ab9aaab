package dev.engram4j.internal.tasks;

import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.Indexable;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Task;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.tasks.VectorWriter.Order;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Embeds episodes, their sentences and facts in order, stores the vectors, and notes how far it has
 * come. Sentences have a mark of their own, since a stored journal may have all vectors but theirs.
 * New memories go first, and those sentences follow. Last, it makes the vectors again that a recall
 * found damaged, missing or left over from a lost commit.
 */
public final class Indexing implements Task {

  private static final Duration LEASE = Duration.ofSeconds(30);

  /** So many owners may wait for a remote embedder together, and share its calls. */
  private static final int REMOTE_OWNERS = 48;

  private final VectorWriter writer;
  private final Claims claims;
  private final String task;
  private final String sentenceTask;

  public Indexing(VectorWriter writer, Claims claims) {
    this.writer = writer;
    this.claims = claims;
    this.task = writer.embeddings().task();
    this.sentenceTask = writer.embeddings().sentenceTask();
  }

  /** Claims the indexing of a write along with it, which saves a commit. */
  public void claimWith(OwnerState state, CommitBuilder change) {
    if (claims.remaining(state, task).isEmpty()) {
      change.add(claims.claim(task, LEASE, 1));
    }
  }

  @Override
  public int threads() {
    return writer.embeddings().isInProcess() ? 1 : REMOTE_OWNERS;
  }

  @Override
  public boolean isPending(OwnerJournal journal) {
    return journal.readIndex((state, index) -> isPending(state) || !index.spoilt(1).isEmpty());
  }

  @Override
  public Optional<Duration> step(OwnerJournal journal, Urgency urgency) {
    Optional<Duration> next = journal.readCached(this::isPending) ? index(journal, urgency) : DONE;
    return !next.equals(AGAIN) && urgency != Urgency.CLOSING && repair(journal, urgency)
        ? AGAIN
        : next;
  }

  private Optional<Duration> index(OwnerJournal journal, Urgency urgency) {
    // A flush ignores other instances' claims: at worst some texts are embedded twice.
    if (urgency != Urgency.FLUSHING && !journal.readCached(this::holdsClaim)) {
      Optional<Duration> when = journal.upkeep(this::claim);
      if (!when.equals(AGAIN)) {
        return when;
      }
    }
    Pass pass = journal.readCached(this::nextPass);
    boolean more =
        writer.write(
            journal,
            pass.order(),
            urgency,
            made -> journal.upkeep((state, change) -> advance(state, change, pass, made)));
    return more ? AGAIN : DONE;
  }

  /** Makes a batch of spoilt vectors again, and returns false if there were none. */
  private boolean repair(OwnerJournal journal, Urgency urgency) {
    Order order =
        journal.readIndex(
            (state, index) -> {
              Stream<Long> spoilt = index.spoilt(writer.batch()).stream();
              return new Order(state.incarnation(), Indexable.at(state, spoilt), true, true);
            });
    if (order.items().isEmpty()) {
      return false;
    }
    // A store never overwrites a blob, so the old ones go first.
    writer.delete(journal, order.items().stream().map(Indexable::serial).toList());
    return writer.write(
        journal,
        order,
        urgency,
        made -> {
          journal.catchUp();
          journal.changeIndex((state, index) -> index.mended(made));
          return true;
        });
  }

  private boolean isPending(OwnerState state) {
    return state.lastSerial() > Math.min(state.progress(task), state.progress(sentenceTask));
  }

  private Pass nextPass(OwnerState state) {
    long wholes = state.progress(task);
    long sentences = state.progress(sentenceTask);
    boolean isBehind = state.lastSerial() > wholes;
    long after = isBehind ? wholes : sentences;
    List<Indexable> batch = Indexable.after(state, after, writer.batch());
    return new Pass(
        after, new Order(state.incarnation(), batch, isBehind, !isBehind || sentences >= wholes));
  }

  private boolean holdsClaim(OwnerState state) {
    return claims.remaining(state, task).isPresent() && claims.heldByOther(state, task).isEmpty();
  }

  /** Claims the work if it is free, and returns how soon this instance may do it. */
  private Optional<Duration> claim(OwnerState state, CommitBuilder change) {
    // With no work there is no claim, and what arrives next may be another instance's.
    if (!isPending(state)) {
      return DONE;
    }
    claimWith(state, change);
    return claims.heldByOther(state, task).or(() -> AGAIN);
  }

  /** Moves the marks up to the first item without vectors, and returns whether work is left. */
  private boolean advance(OwnerState state, CommitBuilder change, Pass pass, Set<Long> embedded) {
    if (state.incarnation() != pass.order().incarnation()) {
      return isPending(state);
    }
    long upTo =
        Indexable.after(state, pass.after(), embedded.size() + 1).stream()
            .filter(item -> !embedded.contains(item.serial()))
            .findFirst()
            .map(item -> item.serial() - 1)
            .orElse(state.lastSerial());
    long wholes = Math.max(state.progress(task), pass.order().wholes() ? upTo : 0);
    long sentences = Math.max(state.progress(sentenceTask), pass.order().sentences() ? upTo : 0);
    boolean more = Math.min(wholes, sentences) < state.lastSerial();
    if (wholes > state.progress(task) || sentences > state.progress(sentenceTask)) {
      // The first mark is written even if it has not moved, because that entry ends the claim.
      change.add(new Entry.Progress(task, wholes));
      change.add(new Entry.Progress(sentenceTask, sentences));
      if (more) {
        change.add(claims.claim(task, LEASE, 1));
      }
    }
    return more;
  }

  /** What a step embeds of the items after a serial. */
  private record Pass(long after, Order order) {}
}
