package dev.engram4j.internal.memory;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.engram4j.EngramException;
import dev.engram4j.ForgetRequest;
import dev.engram4j.Hit;
import dev.engram4j.MemoryItem;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.RecallProfile;
import dev.engram4j.Recollection;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.embed.QueryEmbedder;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.erase.Asker;
import dev.engram4j.internal.erase.Notices;
import dev.engram4j.internal.erase.Requests;
import dev.engram4j.internal.erase.Ruling;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.journal.OfflineOwners;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.recall.Block;
import dev.engram4j.internal.recall.Corpus;
import dev.engram4j.internal.recall.Focus;
import dev.engram4j.internal.recall.ParsedQuery;
import dev.engram4j.internal.recall.Recall;
import dev.engram4j.internal.recall.SearchIndex;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.LiveTurns;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.internal.support.Workers;
import dev.engram4j.internal.text.ParsedMessage;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers a query: embeds it, and lets the ranker see what the scope may see. It degrades in steps:
 * without the embedder to keywords and pinned facts, without a shared space to the rest, and
 * without the reranker to its own order.
 */
public final class Recaller {
  private static final Logger log = LoggerFactory.getLogger(Recaller.class);

  /** What a turn has read before it ranks. */
  public record Context(
      OwnerJournal journal, Predicate<Episode> inWindow, Optional<Ruling> ruling) {}

  private final OwnerCache owners;
  private final @Nullable QueryEmbedder embedder;
  private final @Nullable GuardedReranker reranker;
  private final Workers workers;
  private final Settings settings;
  private final OwnerSearch search;
  private final Requests requests;
  private final LiveTurns turns;
  private final BiConsumer<MemoryScope, List<Long>> counter;

  public Recaller(
      OwnerCache owners,
      @Nullable QueryEmbedder embedder,
      @Nullable GuardedReranker reranker,
      Workers workers,
      Settings settings,
      Requests requests,
      LiveTurns turns,
      BiConsumer<MemoryScope, List<Long>> counter) {
    this.owners = owners;
    this.embedder = embedder;
    this.reranker = reranker;
    this.workers = workers;
    this.settings = settings;
    this.search = new OwnerSearch(embedder, workers, turns::areCrowded);

    this.requests = requests;
    this.turns = turns;
    this.counter = counter;
  }

  /**
   * Recalls outside any turn, with no deadline. A remote store is read while the query is embedded.
   */
  public Recollection recall(MemoryScope scope, Query query) {
    OwnerJournal journal = owners.settled(scope);
    Supplier<Context> catchUp =
        () -> {
          journal.catchUp();
          Asker asker =
              Asker.now(scope, Optional.empty(), Recorder.newTurnId(), settings.clock().instant());
          return new Context(
              journal,
              episode -> false,
              requests.consider(asker, settings.redact(Focus.margins(query.text()))));
        };
    Patience patience = Patience.ofCall(settings.failTurns());
    if (!owners.store().isRemote()) {
      return recall(scope, query, patience, catchUp);
    }
    CompletableFuture<Context> reading = workers.submit(catchUp);
    return recall(scope, query, patience, () -> Workers.join(reading));
  }

  /** Returns the hits that come whatever the message, without the later words on them. */
  List<Hit> standing(MemoryScope scope) {
    // A line that a turn's budget leaves out for now must still be there to see and to remove.
    Query all = Query.of("").limit(0).budget(Integer.MAX_VALUE).uncounted();
    return Recall.standingOf(recall(scope, all));
  }

  /**
   * Recalls from the journal that a context names.
   *
   * @param caughtUp waits until the journal has caught up, which may go on while the query is
   *     embedded
   */
  public Recollection recall(
      MemoryScope scope, Query query, Patience patience, Supplier<Context> caughtUp) {
    for (MemoryScope space : query.sharedSpaces()) {
      if (!space.tenant().equals(scope.tenant())) {
        throw new IllegalArgumentException(
            scope + " cannot read " + space + ", which is of another tenant.");
      }
    }
    long start = System.nanoTime();
    Recollection found = turns.during(() -> find(scope, query, patience, caughtUp));
    if (query.isCounted()) {
      count(found);
    }
    Duration took = Duration.ofNanos(System.nanoTime() - start);
    owners
        .listeners()
        .tell(
            listener ->
                listener.recalled(
                    found.facts().size(), found.episodes().size(), found.tokens(), took));
    return found;
  }

  private Recollection find(
      MemoryScope scope, Query query, Patience patience, Supplier<Context> caughtUp) {
    String message = settings.redact(Focus.margins(query.text()));
    ParsedMessage parsed = ParsedMessage.of(message);
    List<String> texts = Focus.of(parsed);
    List<Vectors> vectors = embed(scope, texts, patience);
    Calibration calibration =
        embedder == null ? Calibration.ofWords() : embedder.calibration(patience.forEmbedder());
    if (owners.store().isRemote()) {
      search.prepare(owners.of(scope), calibration);
    }
    Context context = caughtUp.get();
    if (owners.isCrowded()) {
      // An index that is built for a turn which has gone on would be pushed out before the next.
      patience.requireTimeLeft();
    }
    Viewer viewer = new Viewer(scope, query, timeOf(query));

    String note = context.ruling().map(Ruling::note).orElse("");
    List<Predicate<MemoryItem>> hidden = new ArrayList<>();
    context.ruling().map(Ruling::pending).ifPresent(hidden::add);
    if (context.journal().isGlimpse()) {
      // It lacks the facts by which an agent would not see these. Their messages can still come.
      hidden.add(
          item ->
              item instanceof Fact fact
                  && !fact.isPinned()
                  && fact.status() == SemanticFact.Status.CURRENT);
    }
    if (patience.isOfTurn() && Scopes.isUnnamed(scope)) {
      hidden.add(viewer::isOfOtherService);
    }

    RecallProfile profile =
        profile(
            scope,
            query,
            note.isEmpty()
                ? 0
                : settings.ranking().tokenCounter().applyAsInt(Block.with("", note)));

    Supplier<List<Recall>> start =
        () ->
            IntStream.range(0, texts.size())
                .mapToObj(
                    i ->
                        new ParsedQuery(
                            scope,
                            message,
                            texts.get(i),
                            i < vectors.size() ? vectors.get(i) : null,
                            calibration,
                            viewer.now(),
                            profile,
                            settings.ranking(),
                            query.isOverview()))
                .map(Recall::new)
                .toList();
    OwnerSearch.Result<List<Recall>> own =
        search(
            context.journal(),
            calibration,
            patience,
            start,
            (state, index) -> viewer.corpus(state, index, context.inWindow(), hidden));
    List<Recall> parts = new ArrayList<>(own.found());
    if (!own.knewInstructions()) {
      parts.forEach(Recall::dropSpokenInstructions);
      // A turn that is served from an offline view tells the model itself.
      note += context.journal().isOffline() ? "" : Notices.NO_PAST;
    }
    boolean hasSpaces = searchSpaces(viewer, calibration, patience, parts);
    return Recall.finish(
        parts,
        hasSpaces ? note : note + Notices.NO_SPACE,
        context.ruling().map(ForgetRequest.class::cast),
        reranker == null ? null : reranker.until(patience.forReranker()));
  }

  /**
   * Loads the shared spaces side by side, and returns false if it went on without one that failed
   * or was late.
   */
  private boolean searchSpaces(
      Viewer viewer, Calibration calibration, Patience patience, List<Recall> parts) {
    Map<MemoryScope, CompletableFuture<OwnerJournal>> spaces = new LinkedHashMap<>();
    for (MemoryScope space : viewer.query().sharedSpaces()) {
      if (!space.owner().equals(viewer.scope().owner())) {
        spaces.put(space, workers.submit(() -> load(space, calibration, patience)));
      }
    }
    List<MemoryScope> missing = new ArrayList<>();
    spaces.forEach(
        (space, loading) -> {
          try {
            Collections.copy(
                parts,
                search(
                        loaded(space, loading, patience),
                        calibration,
                        patience,
                        () -> parts.stream().map(Recall::copy).toList(),
                        (state, index) ->
                            viewer.in(space).corpus(state, index, any -> false, List.of()))
                    .found());
          } catch (EngramException e) {
            degrade(e, patience);
            missing.add(space);
            log.warn(
                "A recall of {} goes on without {}. {}", viewer.scope(), space, e.getMessage());
          }
        });
    return missing.isEmpty();
  }

  /**
   * Returns a recall, to be finished outside any lock, of the pinned facts alone. A plain request
   * to forget gets none, since it may be about one. Nothing is embedded, counted or reported.
   */
  public Recall pinned(OwnerState state, MemoryScope scope, Query query) {
    Viewer viewer = new Viewer(scope, query, timeOf(query));
    List<Fact> facts = requests.isPlain(query.text()) ? List.of() : viewer.pinnedFacts(state);
    Calibration words = Calibration.ofWords();
    SearchIndex index = new SearchIndex(words);
    facts.forEach(fact -> index.addFact(fact.serial(), fact.text()));
    RecallProfile profile = profile(scope, query, 0);
    ParsedQuery blank =
        new ParsedQuery(
            scope, "", "", null, words, viewer.now(), profile, settings.ranking(), false);
    Recall recall = new Recall(blank);
    recall.search(Corpus.of(index, facts));
    recall.dropSpokenInstructions();
    return recall;
  }

  private ZonedDateTime timeOf(Query query) {
    return query
        .at()
        .orElseGet(settings.clock()::instant)
        .atZone(query.zone().orElse(settings.zone()));
  }

  /**
   * Returns the parts of a recall once they have searched an owner. They may be started several
   * times.
   */
  private OwnerSearch.Result<List<Recall>> search(
      OwnerJournal journal,
      Calibration calibration,
      Patience patience,
      Supplier<List<Recall>> start,
      BiFunction<OwnerState, SearchIndex, Corpus> seen) {
    BiFunction<OwnerState, SearchIndex, List<Recall>> rank =
        (state, index) -> {
          // A turn that has gone on has no use for a ranking. The index still serves later turns.
          patience.requireTimeLeft();
          Corpus corpus = seen.apply(state, index);
          List<Recall> parts = start.get();
          parts.forEach(part -> part.search(corpus));
          return parts;
        };
    OwnerSearch.Result<List<Recall>> result = search.search(journal, calibration, patience, rank);
    if (!result.hadVectors()) {
      String late = "The vectors of " + journal.owner() + " are still being loaded.";
      degrade(EngramException.retryable(late, null), patience);
    }
    return result;
  }

  /** Does all of a search that may wait for the store. */
  private OwnerJournal load(MemoryScope space, Calibration calibration, Patience patience) {
    OwnerJournal shared = owners.settled(space);
    if (owners instanceof OfflineOwners offline && !offline.view(space).isWhole()) {
      throw EngramException.retryable("It is not in the cache.", null);
    }
    shared.catchUp();
    search.search(shared, calibration, patience, (state, index) -> true);
    return shared;
  }

  private static OwnerJournal loaded(
      MemoryScope space, CompletableFuture<OwnerJournal> loading, Patience patience) {
    Workers.await(loading, patience.forSpaces() - System.nanoTime());
    if (!loading.isDone()) {
      throw EngramException.retryable(space + " was not read in time.", null);
    }
    return Workers.join(loading);
  }

  /** Returns the vectors of the texts in order, up to the first that is blank or fails. */
  private List<Vectors> embed(MemoryScope scope, List<String> texts, Patience patience) {
    List<Vectors> vectors = new ArrayList<>();
    try {
      for (int i = 0; embedder != null && i < texts.size() && !texts.get(i).isBlank(); i++) {
        vectors.add(
            embedder.embed(
                scope.owner(),
                Role.USER,
                texts.get(i),
                patience.forEmbedder(),
                patience.isStrict()));
      }
    } catch (EngramException e) {
      degrade(e, patience);
      log.debug("A recall of {} goes by keywords.", scope, e);
    }
    return vectors;
  }

  private void degrade(EngramException cause, Patience patience) {
    if (patience.isStrict()) {
      throw cause;
    }
    owners.listeners().tell(listener -> listener.recallDegraded(cause));
  }

  private RecallProfile profile(MemoryScope scope, Query query, int reserved) {
    RecallProfile profile =
        query.profile().orElseGet(() -> settings.ranking().profiles().apply(scope));
    return profile
        .limit(query.limit().orElse(profile.limit()))
        .budget(Math.max(0, query.budget().orElse(profile.budget()) - reserved));
  }

  private void count(Recollection found) {
    Stream.concat(found.hits().stream(), found.statements().stream())
        .map(Hit::memory)
        .distinct()
        .collect(
            groupingBy(memory -> memory.scope().owner(), mapping(Recaller::serialOf, toList())))
        .forEach(counter);
  }

  private static long serialOf(MemoryItem memory) {
    return memory instanceof Fact fact ? fact.serial() : ((Episode) memory).serial();
  }
}
