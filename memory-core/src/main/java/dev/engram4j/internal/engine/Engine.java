package dev.engram4j.internal.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.engram4j.Conversations;
import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.Episodes;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.Facts;
import dev.engram4j.ForgetRequest;
import dev.engram4j.Forgetting;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.Recollection;
import dev.engram4j.Related;
import dev.engram4j.Standing;
import dev.engram4j.Tally;
import dev.engram4j.Turn;
import dev.engram4j.admin.Admin;
import dev.engram4j.internal.admin.Merges;
import dev.engram4j.internal.admin.StoreAdmin;
import dev.engram4j.internal.admin.StoreMaintenance;
import dev.engram4j.internal.admin.Transfers;
import dev.engram4j.internal.chat.Access;
import dev.engram4j.internal.chat.RealChat;
import dev.engram4j.internal.embed.Calibrator;
import dev.engram4j.internal.embed.Embeddings;
import dev.engram4j.internal.embed.QueryEmbedder;
import dev.engram4j.internal.erase.BulkErasure;
import dev.engram4j.internal.erase.Eraser;
import dev.engram4j.internal.erase.FormatOneRequests;
import dev.engram4j.internal.erase.Horizons;
import dev.engram4j.internal.erase.Overdue;
import dev.engram4j.internal.erase.Repetition;
import dev.engram4j.internal.erase.Requests;
import dev.engram4j.internal.erase.Selections;
import dev.engram4j.internal.journal.Manifest;
import dev.engram4j.internal.journal.OfflineOwners;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.memory.BulkLoad;
import dev.engram4j.internal.memory.Earnestness;
import dev.engram4j.internal.memory.EntityGraph;
import dev.engram4j.internal.memory.GuardedReranker;
import dev.engram4j.internal.memory.NearestSentences;
import dev.engram4j.internal.memory.Proposals;
import dev.engram4j.internal.memory.Recaller;
import dev.engram4j.internal.memory.Recorder;
import dev.engram4j.internal.memory.ScopedConversations;
import dev.engram4j.internal.memory.ScopedEpisodes;
import dev.engram4j.internal.memory.ScopedFacts;
import dev.engram4j.internal.memory.ScopedStanding;
import dev.engram4j.internal.memory.Settings;
import dev.engram4j.internal.store.Catalog;
import dev.engram4j.internal.store.StoreExtras;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.internal.support.LiveTurns;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.internal.support.TimeLimit;
import dev.engram4j.internal.support.Workers;
import dev.engram4j.internal.tasks.Background;
import dev.engram4j.internal.tasks.VectorWriter;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.store.Store;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts the parts of a memory together, and hands each call to one of them. */
public final class Engine implements Engram {
  private static final Duration GRACE = Duration.ofSeconds(2);

  private final Settings settings;
  private final TimeLimit limit;
  private final Workers workers = new Workers();
  private final OwnerCache owners;
  private final Eraser eraser;
  private final Requests requests;
  private final BulkErasure bulk;
  private final Transfers transfers;
  private final Merges merges;
  private final Background background;
  private final Recorder recorder;
  private final Recaller recaller;
  private final Admin admin;
  private final RealChat chat;
  private final Recovery recovery;
  private final AtomicBoolean closed = new AtomicBoolean();

  /** Checks that a store suits the settings, and takes it over: it is closed if this fails. */
  public static Engine open(Settings settings, Store store) {
    try {
      TimeLimit limit = new TimeLimit(settings.callLimit());
      Embeddings embeddings =
          settings.embedder() == null ? null : new Embeddings(settings.embedder(), limit);
      Runnable admit =
          () -> Manifest.admit(store, embeddings == null ? null : embeddings.id(), settings.keys());
      admit.run();
      return new Engine(settings, store, embeddings, limit, admit);
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
  }

  private Engine(
      Settings settings,
      Store store,
      @Nullable Embeddings embeddings,
      TimeLimit limit,
      Runnable admit) {
    this.settings = settings;
    this.limit = limit;
    Clock clock = settings.clock();
    owners =
        new OwnerCache(
            store,
            settings.keys(),
            settings.cacheBytes(),
            settings.listeners(),
            clock,
            settings::redact,
            Optional.ofNullable(settings.eraseAfter()).map(age -> new Overdue(age, clock)));
    owners.useCheckpoints(workers);
    Horizons horizons = new Horizons(owners);
    eraser =
        new Eraser(owners, horizons, embeddings == null ? owner -> {} : embeddings::forget, clock);
    bulk = new BulkErasure(owners, eraser);
    transfers = new Transfers(owners, eraser, settings::redact, settings.reimportErased());
    merges = new Merges(owners, eraser, settings.keyRules());

    LiveTurns turns = new LiveTurns(Runtime.getRuntime().availableProcessors());
    VectorWriter vectors = embeddings == null ? null : vectorWriter(embeddings, store, turns);
    QueryEmbedder queries =
        vectors == null
            ? null
            : new QueryEmbedder(
                vectors.embeddings(),
                vectors.calibrator(),
                settings.turnDeadline(),
                workers.background());

    Proposals proposals = new Proposals(settings::redact, settings.keyRules());
    requests = requests(owners, eraser, queries);
    background =
        new Background(
            owners, settings, proposals, eraser, requests, vectors, limit, workers.background());
    Earnestness earnestness = new Earnestness(owners, queries, settings);
    recorder =
        new Recorder(
            owners, settings, proposals, earnestness, eraser, requests, background::claimIndexing);
    GuardedReranker reranker =
        Optional.ofNullable(settings.ranking().reranker())
            .map(own -> new GuardedReranker(own, limit, settings.listeners(), workers.background()))
            .orElse(null);
    recaller =
        new Recaller(
            owners, queries, reranker, workers, settings, requests, turns, background::count);
    recovery =
        new Recovery(
            owners, merges, admit, requireNonNullElse(settings.executor(), workers.background()));
    owners.recoverBy(Repetition::apply, recovery::request, admit);
    chat =
        new RealChat(
            settings,
            new Access(owners, recorder, recaller, requests),
            cached -> offline(cached, horizons, proposals, queries, reranker, turns),
            horizons,
            merges.recent(),
            workers,
            recovery::request);
    var means =
        new StoreMaintenance.Means(
            () -> Optional.ofNullable(settings.embedder()), settings.keys(), settings.openStore());
    BulkLoad loader = new BulkLoad(owners, recorder, settings, "", "");
    admin =
        new StoreAdmin(
            owners, bulk, loader, () -> new StoreMaintenance(owners, means), background::takeNotes);

    owners.connect(
        background::consider, merges::carryOver, new FormatOneRequests(requests)::migrate);
    background.start();
    recovery.watch();
  }

  private VectorWriter vectorWriter(Embeddings embeddings, Store store, LiveTurns turns) {
    Catalog catalog = settings.keys() == null ? StoreExtras.of(store).catalog().orElse(null) : null;
    return new VectorWriter(embeddings, new Calibrator(embeddings, store), store, catalog, turns);
  }

  private Requests requests(OwnerCache of, Eraser by, @Nullable QueryEmbedder queries) {
    return new Requests(
        of,
        by,
        new NearestSentences(of, queries, workers, settings),
        settings.forgetOnRequest(),
        settings.eraseOnRequest());
  }

  /**
   * Returns the parts again, on journals that store nothing. They index and count nothing either.
   */
  private Access offline(
      OfflineOwners cached,
      Horizons horizons,
      Proposals proposals,
      @Nullable QueryEmbedder queries,
      @Nullable GuardedReranker reranker,
      LiveTurns turns) {

    Requests heard =
        requests(cached, new Eraser(cached, horizons, owner -> {}, settings.clock()), queries);
    Earnestness earnestness = new Earnestness(cached, queries, settings);
    return new Access(
        cached,
        new Recorder(
            cached, settings, proposals, earnestness, heard.eraser(), heard, (state, change) -> {}),
        new Recaller(
            cached, queries, reranker, workers, settings, heard, turns, (owner, serials) -> {}),
        heard);
  }

  /** Returns the cache, and with it the store, for measurements. */
  public OwnerCache owners() {
    return owners;
  }

  @Override
  public Chat chat() {
    WarmUp.once();
    return chat;
  }

  @Override
  public Turn record(MemoryScope scope, List<EpisodeDraft> episodes) {
    return record(scope, episodes, Recorder.newTurnId());
  }

  @Override
  public Turn record(MemoryScope scope, List<EpisodeDraft> episodes, String idempotencyKey) {
    return recorder.record(
        requireNonNull(scope, "scope"),
        episodes,
        idempotencyKey,
        Recorder.WindowEdit.NONE,
        Recorder.Delivery.DIRECT);
  }

  @Override
  public Recollection recall(MemoryScope scope, Query query) {
    return recaller.recall(scope, query);
  }

  @Override
  public Facts facts(MemoryScope scope) {
    return new ScopedFacts(
        owners,
        settings.capture(),
        settings.keyRules(),
        settings.clock(),
        requireNonNull(scope, "scope"),
        null,
        null);
  }

  @Override
  public Standing standing(MemoryScope scope) {
    return new ScopedStanding(recaller, this::facts, scope);
  }

  @Override
  public Episodes episodes(MemoryScope scope) {
    return new ScopedEpisodes(
        owners, settings.capture(), recorder, eraser, requireNonNull(scope, "scope"));
  }

  @Override
  public Conversations conversations(MemoryScope scope) {
    return new ScopedConversations(
        owners, settings.capture(), this::eraseConversation, requireNonNull(scope, "scope"));
  }

  @Override
  public Admin admin() {
    return admin;
  }

  @Override
  public Tally forget(MemoryScope scope, String factId) {
    String id = Limits.id("fact's id", factId);
    return eraser.take(scope, state -> Selections.fact(state, scope, id));
  }

  @Override
  public Forgetting previewForget(MemoryScope scope, String factId) {
    String id = Limits.id("fact's id", factId);
    return eraser.preview(scope, state -> Selections.fact(state, scope, id));
  }

  @Override
  public Forgetting previewErase(MemoryScope scope, String id) {
    Limits.id("memory's id", id);
    return eraser.preview(scope, state -> Selections.item(state, scope, id));
  }

  @Override
  public List<ForgetRequest> forgetRequests(MemoryScope owner) {
    return requests.list(owner);
  }

  @Override
  public Tally undoForgetRequest(MemoryScope owner, String id) {
    return requests.undo(owner, Limits.id("request's id", id));
  }

  @Override
  public List<String> agents(MemoryScope owner) {
    return owners.read(
        owner,
        state ->
            Stream.concat(
                    state.said().agents().stream(),
                    state.facts().lives().stream()
                        .flatMap(life -> life.fact().scope().agent().stream()))
                .distinct()
                .sorted()
                .toList());
  }

  @Override
  public Related related(MemoryScope scope, String entity) {
    String name = Limits.id("entity", entity);
    return owners
        .read(scope, state -> EntityGraph.of(state, scope, settings.clock().instant()))
        .walk(name);
  }

  @Override
  public Optional<EpisodicEntry> summarize(MemoryScope conversation) {
    return background.summarize(conversation);
  }

  @Override
  public Tally erase(MemoryScope scope, String id) {
    Limits.id("memory's id", id);
    return eraser.take(scope, state -> Selections.item(state, scope, id));
  }

  @Override
  public Tally eraseConversation(MemoryScope conversation) {
    Tally erased = eraser.eraseInEachService(conversation);
    chat.eraseTemporary(window -> Scopes.reaches(conversation, window));
    return erased;
  }

  @Override
  public Tally eraseOwner(MemoryScope owner) {
    Tally erased = eraser.eraseOwner(owner);
    chat.eraseTemporary(window -> window.owner().equals(owner));
    return erased;
  }

  @Override
  public Tally eraseTenant(String tenant) {
    String id = Limits.id("tenant id", tenant);
    chat.eraseTemporary(window -> window.tenant().equals(Optional.of(id)));
    return bulk.eraseTenant(id);
  }

  @Override
  public Tally merge(MemoryScope from, MemoryScope into) {
    return merges.merge(from, into);
  }

  @Override
  public Tally exportTo(MemoryScope owner, OutputStream out) throws IOException {
    return transfers.export(owner, out);
  }

  @Override
  public Tally importFrom(InputStream export) throws IOException {
    return transfers.restore(export, null);
  }

  @Override
  public Tally importFrom(InputStream export, MemoryScope owner) throws IOException {
    return transfers.restore(export, requireNonNull(owner, "owner"));
  }

  @Override
  public void flush() {
    chat.flush();
    recovery.check();
    background.flush();
  }

  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    chat.close(GRACE.dividedBy(2));
    workers.finishTurns(GRACE.dividedBy(2));
    background.close(GRACE);
    chat.eraseTemporary(window -> true);
    owners.close();
    workers.close();
    limit.close();
    settings.listeners().close();
    owners.store().close();
  }

  @Override
  public String toString() {
    return "Engram[" + owners.store().location() + "]";
  }
}
