package dev.engram4j.internal.chat;

import static java.util.Objects.requireNonNull;

import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.Recollection;
import dev.engram4j.internal.chat.TurnReader.Request;
import dev.engram4j.internal.erase.Asker;
import dev.engram4j.internal.erase.Ruling;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.Since;
import dev.engram4j.internal.journal.WindowEditor;
import dev.engram4j.internal.memory.Patience;
import dev.engram4j.internal.memory.Recaller;
import dev.engram4j.internal.memory.Settings;
import dev.engram4j.internal.recall.Focus;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.Workers;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One pass of a turn over a journal, real or offline. It runs on other threads than the turn's. */
final class JournalPass {
  /** The briefing without its recall, which is there as soon as the journal has caught up. */
  final CompletableFuture<Briefing> conversation = new CompletableFuture<>();

  final CompletableFuture<Briefing> whole = new CompletableFuture<>();

  private final Access access;
  private final Request request;
  private final MemoryScope scope;
  private final Patience patience;
  private final Settings settings;
  private volatile @Nullable OwnerJournal opened;

  /** What differs between a pass over the store and one without it. */
  interface Source {
    /** Returns the journal with all of its owner's waiting turns in it. */
    OwnerJournal open();

    Optional<Ruling> rule(Asker asker, String message);

    /** Returns the moment that the turn has read up to. */
    Since since(OwnerJournal journal);
  }

  JournalPass(Access access, Request request, Patience patience, Settings settings) {
    this.access = access;
    this.request = request;
    this.scope = request.scope();
    this.patience = patience;
    this.settings = settings;
  }

  JournalPass start(Source source, Workers workers) {
    workers.complete(whole, () -> readAll(source, workers));
    return this;
  }

  /**
   * A remote store is read while the query is embedded, which hides the network's latency. A local
   * one is read first, since a second thread would only take a core from the embedder.
   */
  private Briefing readAll(Source source, Workers workers) {
    Query query = request.query();
    Supplier<Briefing> read = () -> readConversation(source);
    if (query != null && access.owners().store().isRemote()) {
      workers.complete(conversation, read);
    } else {
      Workers.join(conversation.completeAsync(read, Runnable::run));
    }
    Optional<Recollection> found =
        Optional.ofNullable(query)
            .map(asked -> access.recaller().recall(scope, asked, patience, this::alreadySent));
    return Workers.join(conversation).with(found);
  }

  private Briefing readConversation(Source source) {
    OwnerJournal journal = source.open();
    opened = journal;
    journal.catchUp();

    boolean startsAnew =
        request.history().filter(history -> access.windows().follow(scope, history)).isPresent();
    Optional<Ruling> ruling =
        request
            .said()
            .flatMap(
                said ->
                    source.rule(
                        Asker.now(scope, said.speaker(), said.turnId(), request.since().time()),
                        settings.redact(Focus.margins(said.text()))));
    History history =
        journal.readCached(state -> History.of(state, scope, request.sent(), settings::redact));
    List<SentMessage> window =
        request.wantsWindow() ? SentMessage.allOf(WindowEditor.read(journal, scope)) : List.of();
    Digest digest =
        request.query() == null
            ? Digest.NONE
            : Digest.read(journal, scope, window, history.stillSent(request.sent()));
    return new Briefing(
        window,
        digest,
        Optional.empty(),
        source.since(journal),
        ruling,
        history,
        "",
        startsAnew && journal.isOffline());
  }

  /** Waits for the conversation, and tells which episodes the model gets anyway. */
  private Recaller.Context alreadySent() {
    Briefing read = Workers.join(conversation);
    Set<String> turns = new HashSet<>();
    Set<String> texts = new HashSet<>(read.history().stillSent(request.sent()));
    for (SentMessage held : read.window()) {
      Optional.ofNullable(held.turnId()).ifPresent(turns::add);
      Optional.ofNullable(held.message().text()).ifPresent(texts::add);
    }
    Predicate<Episode> isInHistory =
        episode ->
            episode.scope().conversation().equals(scope.conversation())
                && ((turns.contains(episode.turnId())
                        && episode.scope().agent().equals(scope.agent()))
                    || texts.contains(episode.text()));
    return new Recaller.Context(
        requireNonNull(opened), isInHistory.or(read.digest()::shows), read.ruling());
  }
}
