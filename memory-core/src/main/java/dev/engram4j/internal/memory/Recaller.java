package dev.engram4j.internal.memory;

import static java.util.Collections.nCopies;

import dev.engram4j.EngramException;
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
import dev.engram4j.internal.erase.ForgetRequest;
import dev.engram4j.internal.erase.Requested;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.facts.Moment;
import dev.engram4j.internal.facts.VisibleFacts;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Withholdings;
import dev.engram4j.internal.recall.Block;
import dev.engram4j.internal.recall.Corpus;
import dev.engram4j.internal.recall.Focus;
import dev.engram4j.internal.recall.Ranking;
import dev.engram4j.internal.recall.Recall;
import dev.engram4j.internal.recall.ResolvedQuery;
import dev.engram4j.internal.recall.SearchIndex;
import dev.engram4j.internal.recall.StatementSignal;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.Listeners;
import dev.engram4j.internal.support.LiveTurns;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.internal.support.Workers;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers a query: embeds it, and lets the ranker see what the scope may see. It degrades in steps:
 * without the embedder to keywords and pinned facts, and without a shared space to the rest.
 */
public final class Recaller {
  private static final Logger log = LoggerFactory.getLogger(Recaller.class);
  private static final int CONTEXT_LOOKBACK = 40;

  /** The room that is kept for telling the model what a request to forget has done. */
  private static final int NOTE_TOKENS = 70;

  private final OwnerCache owners;
  private final @Nullable QueryEmbedder embedder;
  private final Workers workers;
  private final UnaryOperator<String> redactor;
  private final Listeners listeners;
  private final Clock clock;
  private final ZoneId zone;
  private final OwnerSearch search;
  private final Ranking ranking;
  private final boolean erasesOnRequest;
  private final LiveTurns turns;
  private final BiConsumer<MemoryScope, List<Long>> counter;

  public Recaller(
      OwnerCache owners,
      @Nullable QueryEmbedder embedder,
      Workers workers,
      UnaryOperator<String> redactor,
      Listeners listeners,
      Clock clock,
      ZoneId zone,
      Ranking ranking,
      boolean erasesOnRequest,
      LiveTurns turns,
      BiConsumer<MemoryScope, List<Long>> counter) {
    this.owners = owners;
    this.embedder = embedder;
    this.workers = workers;
    this.redactor = redactor;
    this.listeners = listeners;
    this.clock = clock;
    this.zone = zone;
    this.search = new OwnerSearch(embedder, workers, turns::areCrowded);
    this.ranking = ranking;
    this.erasesOnRequest = erasesOnRequest;
    this.turns = turns;
    this.counter = counter;
  }

  /**
   * Recalls from a journal.
   *
   * @param caughtUp waits until the journal has caught up, which may go on while the query is
   *     embedded, and returns the test for episodes that the model is sent anyway
   */
  public Recollection recall(
      OwnerJournal journal,
      MemoryScope scope,
      Query query,
      Patience patience,
      Supplier<Predicate<Episode>> caughtUp) {
    for (MemoryScope space : query.sharedSpaces()) {
      if (!space.tenant().equals(scope.tenant())) {
        throw new IllegalArgumentException(
            scope + " cannot read " + space + ", which is of another tenant.");
      }
    }
    long start = System.nanoTime();
    Recollection found = turns.during(() -> find(journal, scope, query, patience, caughtUp));
    if (query.isCounted()) {
      count(found);
    }
    Duration took = Duration.ofNanos(System.nanoTime() - start);
    listeners.tell(
        listener ->
            listener.recalled(found.facts().size(), found.episodes().size(), found.tokens(), took));
    return found;
  }

  private Recollection find(
      OwnerJournal journal,
      MemoryScope scope,
      Query query,
      Patience patience,
      Supplier<Predicate<Episode>> caughtUp) {
    String message = redactor.apply(Focus.margins(query.text()));
    List<String> texts = Focus.of(message);
    List<Optional<Vectors>> vectors = embed(scope, texts, patience);
    Calibration calibration =
        embedder == null ? Calibration.ofWords() : embedder.calibration(patience.forEmbedder());
    Predicate<Episode> inWindow = caughtUp.get();
    ZonedDateTime now = timeOf(query);
    Optional<Requested> forgets =
        ForgetRequest.in(message)
            .map(
                request ->
                    journal.readCached(
                        state -> Requested.of(request, state, scope, Long.MAX_VALUE)));
    String note = forgets.map(requested -> requested.note(erasesOnRequest)).orElse("");
    Optional<Predicate<MemoryItem>> hidden =
        Stream.concat(
                forgets.map(Requested::covers).stream(),
                Stream.<Predicate<MemoryItem>>of(item -> isOfOtherService(item, scope))
                    .filter(any -> patience.isOfTurn() && Scopes.isUnnamed(scope)))
            .reduce(Predicate::or);
    RecallProfile profile = profile(scope, query);
    List<Episode> previousTurn = journal.readCached(state -> previousTurn(state, scope));
    List<Recall> parts = new ArrayList<>();
    for (String text : texts) {
      parts.add(
          new Recall(
              new ResolvedQuery(
                  scope,
                  message,
                  text,
                  vectors.get(parts.size()).orElse(null),
                  now,
                  note.isEmpty()
                      ? profile
                      : profile.budget(Math.max(0, profile.budget() - NOTE_TOKENS)),
                  ranking.scorer(),
                  ranking.tokenCounter(),
                  previousTurn,
                  calibration,
                  query.isOverview(),
                  ranking.keyRules())));
    }
    Consumer<Corpus> rank =
        corpus -> {
          // The owner's index is ready by now, which is of use to later turns. Ranking is not.
          patience.requireTimeLeft();
          parts.forEach(part -> part.search(corpus));
        };
    search(
        journal,
        calibration,
        patience,
        (state, index) ->
            rank.accept(corpus(state, index, scope, query, now.toInstant(), inWindow, hidden)));
    Map<MemoryScope, CompletableFuture<OwnerJournal>> spaces = new LinkedHashMap<>();
    query.sharedSpaces().stream()
        .filter(space -> !space.owner().equals(journal.owner()))
        .forEach(
            space -> spaces.put(space, workers.submit(() -> load(space, calibration, patience))));
    spaces.forEach(
        (space, loading) -> {
          MemoryScope reader = space.agent().or(scope::agent).map(space::agent).orElse(space);
          try {
            search(
                loaded(space, loading, patience),
                calibration,
                patience,
                (state, index) ->
                    rank.accept(
                        corpus(
                            state,
                            index,
                            reader,
                            query,
                            now.toInstant(),
                            episode -> false,
                            Optional.empty())));
          } catch (EngramException e) {
            degrade(e, patience);
            log.warn("A recall of {} goes on without {}. {}", scope, space, e.getMessage());
          }
        });
    return Block.withNote(Recall.finish(parts), note, ranking.tokenCounter());
  }

  /**
   * Returns a recall, to be finished outside any lock, of the pinned facts alone. A request to
   * forget gets none, since it may be about one. Nothing is embedded, counted or reported.
   */
  public Recall pinned(OwnerState state, MemoryScope scope, Query query) {
    ZonedDateTime now = timeOf(query);
    Moment moment = momentOf(query, now.toInstant());
    boolean forgets = ForgetRequest.in(Focus.margins(query.text())).isPresent();
    List<Fact> facts =
        state.facts().standing(scope, query.readsAllAgents(), moment).current().stream()
            .filter(fact -> fact.isPinned() && !forgets && !isOfOtherService(fact, scope))
            .sorted(Comparator.comparingLong(Fact::serial))
            .toList();
    SearchIndex index = new SearchIndex(Calibration.ofWords(), StatementSignal::prior);
    facts.forEach(fact -> index.addFact(fact.serial(), fact.text()));
    Recall recall =
        new Recall(
            new ResolvedQuery(
                scope,
                "",
                "",
                null,
                now,
                profile(scope, query),
                ranking.scorer(),
                ranking.tokenCounter(),
                List.of(),
                Calibration.ofWords(),
                false,
                ranking.keyRules()));
    recall.search(new Corpus(index, facts, null, null, any -> false, any -> List.of(), any -> 0));
    return recall;
  }

  /**
   * A chat recalls nothing that was said across a service's border. The application's own records
   * cross it.
   */
  private static boolean isOfOtherService(MemoryItem item, MemoryScope reader) {
    boolean wasSaid =
        item instanceof Episode episode
            ? episode.role() == Role.USER
                || episode.role() == Role.ASSISTANT
                || episode.role() == Role.TOOL
            : ((Fact) item).origin() != SemanticFact.Origin.APPLICATION;
    return Scopes.isInService(item.scope())
        ? !item.scope().agent().equals(reader.agent())
        : wasSaid && Scopes.isInService(reader);
  }

  private ZonedDateTime timeOf(Query query) {
    return query.at().orElseGet(clock::instant).atZone(query.zone().orElse(zone));
  }

  private static Moment momentOf(Query query, Instant now) {
    return query.at().isPresent() ? Moment.asOf(now) : Moment.now(now);
  }

  private void search(
      OwnerJournal journal,
      Calibration calibration,
      Patience patience,
      BiConsumer<OwnerState, SearchIndex> rank) {
    if (!search.search(journal, calibration, patience, rank)) {
      degrade(
          EngramException.retryable(
              "The vectors of " + journal.owner() + " are still being loaded.", null),
          patience);
    }
  }

  /** Does all of a search that may wait for the store. */
  private OwnerJournal load(MemoryScope space, Calibration calibration, Patience patience) {
    OwnerJournal shared = owners.of(space);
    shared.catchUp();
    search.search(shared, calibration, patience, (state, index) -> {});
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

  /** Once the embedder has failed, the other texts go without vectors too. */
  private List<Optional<Vectors>> embed(MemoryScope scope, List<String> texts, Patience patience) {
    List<Optional<Vectors>> vectors = new ArrayList<>(nCopies(texts.size(), Optional.empty()));
    try {
      for (int i = 0; embedder != null && i < texts.size() && !texts.get(i).isBlank(); i++) {
        vectors.set(
            i,
            Optional.of(
                embedder.embed(
                    scope.owner(),
                    Role.USER,
                    texts.get(i),
                    patience.forEmbedder(),
                    patience.isStrict())));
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
    listeners.tell(listener -> listener.recallDegraded(cause));
  }

  private RecallProfile profile(MemoryScope scope, Query query) {
    RecallProfile profile = query.profile().orElseGet(() -> ranking.profiles().apply(scope));
    return profile
        .limit(query.limit().orElse(profile.limit()))
        .budget(query.budget().orElse(profile.budget()));
  }

  private static Corpus corpus(
      OwnerState state,
      SearchIndex index,
      MemoryScope reader,
      Query query,
      Instant now,
      Predicate<Episode> inWindow,
      Optional<Predicate<MemoryItem>> hidden) {
    boolean seesAll =
        query.readsAllAgents()
            || state.episodes().agents().stream()
                .allMatch(agent -> reader.agent().filter(agent::equals).isPresent());
    Withholdings withheld = state.episodes().withholdings();
    Predicate<MemoryItem> isHidden = hidden.orElse(any -> false);
    Predicate<Episode> visible =
        seesAll && withheld.isEmpty() && hidden.isEmpty()
            ? null
            : episode ->
                (seesAll || Scopes.sees(reader, episode.scope()))
                    && !withheld.hides(episode)
                    && !isHidden.test(episode);
    Predicate<Episode> wanted =
        query.filter().<Predicate<Episode>>map(filter -> filter::test).orElse(null);
    VisibleFacts facts =
        state.facts().standing(reader, query.readsAllAgents(), momentOf(query, now));
    return new Corpus(
        index,
        hidden.isEmpty()
            ? facts.current()
            : facts.current().stream().filter(isHidden.negate()).toList(),
        visible,
        wanted,
        inWindow,
        episode -> facts.endings().getOrDefault(episode.id(), List.of()),
        state::recallCount);
  }

  private static List<Episode> previousTurn(OwnerState state, MemoryScope scope) {
    if (scope.conversation().isEmpty()) {
      return List.of();
    }
    List<Episode> answer = new ArrayList<>(1);
    int seen = 0;
    for (Episode episode : state.episodes().conversation(scope).descendingMap().values()) {
      if (episode.role() == Role.USER) {
        answer.add(0, episode);
        return answer;
      }
      if (episode.role() == Role.ASSISTANT && answer.isEmpty()) {
        answer.add(episode);
      }
      if (++seen == CONTEXT_LOOKBACK) {
        break;
      }
    }
    return answer;
  }

  private void count(Recollection found) {
    Map<MemoryScope, Set<Long>> byOwner = new HashMap<>();
    Stream.concat(found.hits().stream(), found.statements().stream())
        .map(Hit::memory)
        .forEach(
            memory ->
                byOwner
                    .computeIfAbsent(memory.scope().owner(), owner -> new LinkedHashSet<>())
                    .add(serialOf(memory)));
    byOwner.forEach((owner, serials) -> counter.accept(owner, List.copyOf(serials)));
  }

  private static long serialOf(MemoryItem memory) {
    return memory instanceof Fact fact ? fact.serial() : ((Episode) memory).serial();
  }
}
