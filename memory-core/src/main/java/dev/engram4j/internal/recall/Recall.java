package dev.engram4j.internal.recall;

import dev.engram4j.EpisodeKind;
import dev.engram4j.ForgetRequest;
import dev.engram4j.Hit;
import dev.engram4j.MemoryScope;
import dev.engram4j.RecallProfile;
import dev.engram4j.Recollection;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.agent.Steps;
import dev.engram4j.internal.embed.Intent;
import dev.engram4j.internal.embed.Mark;
import dev.engram4j.internal.embed.MessageKind;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.spi.Reranker;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One recall, over one owner or several. Not thread-safe.
 *
 * <ol>
 *   <li>For each owner, a {@link Match} compares the query with the index. A quick scan leaves a
 *       {@link Shortlist}, and the {@link Floor} drops what has nothing to do with the query.
 *   <li>The {@link Ranker} weighs episodes, statements and facts, and chooses those for each part
 *       of the block.
 *   <li>The scorer orders the memories, and {@link Reranking} may reorder them.
 *   <li>The {@link Budget} fits them into the {@link Block}. An agent's block opens with its {@link
 *       RunNotes}.
 * </ol>
 *
 * <p>A relevance is the exponential of a weighted sum of {@link Signal}s, as a share of all that
 * were found. The weights were fitted to make that the chance that this is the memory needed.
 * {@link Boosts} can therefore be plain factors, and since they are bounded, none outweighs a much
 * better match.
 */
public final class Recall {
  private static final float USER_CONTEXT = 0.7f;
  private static final float OTHER_CONTEXT = 0.5f;

  /** How far back a short message looks for its subject, in episodes and in the user's messages. */
  private static final int CONTEXT_EPISODES = 40;

  private static final int CONTEXT_MESSAGES = 3;

  /**
   * The share of all relevance that goes to episodes if the message is a request, or else to
   * sentences.
   */
  private static final double LESSER_SHARE = 0.3;

  /** The log odds by which a part that surely asks outweighs one that does not. */
  private static final double ASKING_ODDS = 1;

  private final ParsedQuery query;
  private final List<RankedCandidate> found = new ArrayList<>();
  private final List<FailureFinder.Failure> failures = new ArrayList<>();
  private List<NumberedSteps.Numbered> numberedSteps = List.of();
  private List<Term> terms = List.of();
  private boolean searched;

  public Recall(ParsedQuery query) {
    this.query = query;
  }

  /**
   * Leaves out how the user has asked to be answered, for a search that cannot have seen whether
   * they took it back. What the application has set stays.
   */
  public void dropSpokenInstructions() {
    found.removeIf(
        one ->
            one.part().isStanding()
                && (one.memory() instanceof Fact fact
                    ? Instructions.isOne(fact) && fact.origin() != SemanticFact.Origin.APPLICATION
                    : one.part() == Hit.Part.INSTRUCTIONS));
  }

  /** Returns a copy that has searched what this has, and can go on without changing this. */
  public Recall copy() {
    Recall copy = new Recall(query);
    copy.found.addAll(found);
    copy.failures.addAll(failures);
    copy.numberedSteps = numberedSteps;
    copy.terms = terms;
    copy.searched = searched;
    return copy;
  }

  /**
   * Ranks one owner's memories, under its read lock, and keeps no reference to the index. The
   * asker's own come first.
   */
  public void search(Corpus corpus) {
    if (!searched) {
      addContext(corpus);
    }
    if (query.profile.recordsSteps()) {
      failures.addAll(new FailureFinder(query, corpus).search());
      numberedSteps = searched ? numberedSteps : NumberedSteps.search(query, corpus);
    }
    Match match = new Match(query, corpus);
    terms = searched ? terms : match.keywords.terms;
    boolean isOwn = !searched && query.scope.ownerKind() != MemoryScope.OwnerKind.SHARED;
    found.addAll(new Ranker(match).search(isOwn));
    searched = true;
  }

  /**
   * Fills one budget from the recalls for the parts of a message. The part that is likeliest to be
   * the request decides how the budget is shared, and the others add what they found.
   *
   * @param note lines of our own with which the block ends, or an empty string
   * @param request what the note tells of
   * @param reranker one that never fails, or null to keep the scorer's order
   */
  public static Recollection finish(
      List<Recall> parts,
      String note,
      Optional<ForgetRequest> request,
      @Nullable Reranker reranker) {
    Recall main = Collections.max(parts, Comparator.comparingDouble(Recall::asking));
    Map<List<Object>, RankedCandidate> all = new LinkedHashMap<>();
    for (Recall part : Stream.concat(Stream.of(main), parts.stream()).distinct().toList()) {
      double weight = Math.exp(ASKING_ODDS * (part.asking() - main.asking()));
      part.asShares(weight).forEach(one -> all.putIfAbsent(identity(one), one));
    }
    return main.finish(all.values(), note, request, reranker);
  }

  /** Returns the hits of a recollection that come whatever the message, without later words. */
  public static List<Hit> standingOf(Recollection found) {
    return Stream.concat(found.statements().stream(), found.hits().stream())
        .filter(hit -> hit.part().isStanding() && !hit.reason().equals(Reasons.LATER_WORD))
        .toList();
  }

  /** Returns, from 0 to 2, how much this part reads like what the user asks. */
  private double asking() {
    Intent intent = query.intent;
    return (Focus.isMarked(query.text) ? 1 : 0)
        + intent.is(MessageKind.REQUEST)
        + intent.is(MessageKind.PAST)
        + intent.is(MessageKind.OVERVIEW);
  }

  /**
   * Puts episodes and sentences on one scale: each counts as a share of its own kind's total. A
   * search that finds one clear match then outweighs one that finds many faint ones.
   */
  private List<RankedCandidate> asShares(double weight) {
    double ofSentences = query.isRequest() || query.isOverview() ? 1 - LESSER_SHARE : LESSER_SHARE;
    double episodes = weight * (1 - ofSentences) / total(true);
    double sentences = weight * ofSentences / total(false);
    return found.stream()
        .map(
            one ->
                one.part().isStanding()
                    ? one
                    : one.times("rivals", one.isEpisode() ? episodes : sentences))
        .toList();
  }

  private double total(boolean ofEpisodes) {
    return found.stream()
        .filter(one -> one.isEpisode() == ofEpisodes && !one.part().isStanding())
        .mapToDouble(RankedCandidate::relevance)
        .sum();
  }

  private static List<Object> identity(RankedCandidate one) {
    Object part = one.isEpisode() || one.memory() instanceof Fact ? "" : one.line().range();
    return List.of(one.memory().scope().owner(), one.memory().id(), part);
  }

  /** Fills the budget with the best of what was searched. No lock is held. */
  public Recollection finish() {
    return finish(List.of(this), "", Optional.empty(), null);
  }

  private Recollection finish(
      Collection<RankedCandidate> all,
      String note,
      Optional<ForgetRequest> request,
      @Nullable Reranker reranker) {
    RunNotes notes = new RunNotes(query, numberedSteps, new Lessons(failures));
    Excerpts excerpts = new Excerpts(terms, query.meaning);
    List<RecalledHit> ranked = score(all);
    ranked.removeIf(hit -> hit.found().isEpisode() && notes.shows(hit.memory()));
    if (reranker != null) {
      ranked = new Reranking(query, excerpts, reranker).reorder(ranked);
    }
    List<RecalledHit> episodes = ranked.stream().filter(hit -> hit.found().isEpisode()).toList();
    Set<RecalledHit> chosen = Collections.newSetFromMap(new IdentityHashMap<>());
    chosen.addAll(choose(episodes, query.profile.limit() - notes.hits.size()));
    ranked.removeIf(hit -> hit.found().isEpisode() && !chosen.contains(hit));
    return new Budget(query, excerpts, notes).fill(ranked, note, request);
  }

  /**
   * Has a short message take its subject from the turns before it: the last episode, which is an
   * answer or an agent's step, and the user's messages back to one that stands by itself.
   */
  void addContext(Corpus corpus) {
    EpisodeTable table = corpus.index().episodes();
    int[] before =
        table
            .threads
            .backFrom(table.threads.last(table.threads.of(query.scope)))
            .limit(CONTEXT_EPISODES)
            .filter(
                doc ->
                    corpus.visible().test(table.episode(doc))
                        && !table.episode(doc).isAboutItsConversation())
            .toArray();
    if (before.length == 0
        || !query.isFollowUp(table.isAnswer(before[0]) && table.form(before[0]).asking() > 0)) {
      return;
    }
    int messages = 0;
    for (int doc : before) {
      Episode episode = table.episode(doc);
      boolean isUsers = episode.role() == Role.USER;
      if (isUsers || doc == before[0]) {
        Intent intent = table.statements.calibration.intentOf(episode.text(), table.vectors(doc));
        boolean leans = isUsers && intent.gist().is(Mark.LEANS) >= 0.5;
        float share = (isUsers && !leans) || before.length == 1 ? USER_CONTEXT : OTHER_CONTEXT;
        query.addContext(episode, table.vectors(doc), intent, share);
        if (isUsers && (!leans || ++messages == CONTEXT_MESSAGES)) {
          return;
        }
      }
    }
  }

  private List<RecalledHit> score(Collection<RankedCandidate> candidates) {
    List<RecalledHit> scored = new ArrayList<>();
    for (RankedCandidate one : candidates) {
      double score = query.ranking.scorer().score(one);
      if (score > 0) {
        scored.add(new RecalledHit(one, score, score(one.later()), one.line().text(), List.of()));
      }
    }
    scored.sort(
        Comparator.comparingDouble(RecalledHit::score)
            .thenComparing(s -> s.memory().time())
            .reversed());
    return scored;
  }

  /** Picks the best episodes without repeats, and keeps some places for other conversations. */
  private List<RecalledHit> choose(List<RecalledHit> ranked, int limit) {
    RecallProfile profile = query.profile;
    long available = ranked.stream().filter(this::isFromElsewhere).count();
    long reserved = Math.min(available, Math.min(profile.reach(), limit / 3));
    Set<List<Object>> said = new HashSet<>();
    List<RecalledHit> chosen = new ArrayList<>();
    int fromElsewhere = 0;
    for (int i = 0; i < ranked.size() && chosen.size() < limit; i++) {
      RecalledHit next = ranked.get(i);
      boolean elsewhere = isFromElsewhere(next);
      boolean hasRoom =
          elsewhere
              ? fromElsewhere < profile.reach()
              : chosen.size() - fromElsewhere < limit - reserved;
      if (hasRoom && said.add(wordingOf(next.found().line()))) {
        chosen.add(next);
        fromElsewhere += elsewhere ? 1 : 0;
      }
    }
    return chosen;
  }

  private boolean isFromElsewhere(RecalledHit episode) {
    return query.scope.conversation().isPresent() && !query.isInConversation(episode.memory());
  }

  /**
   * Returns what two episodes share if one repeats the other: the same words in the same order,
   * apart from case, punctuation, inflection and fillers. Vectors cannot decide this, since "my
   * email is A" is as near to "my email is B" as to its own rewording.
   */
  private static List<Object> wordingOf(BlockEntry line) {
    Episode episode = line.episode();
    // The same step in another run is another attempt, with an outcome of its own.
    boolean isStep = Steps.isStep(episode) || episode.kind().equals(EpisodeKind.OUTCOME);
    Optional<String> run = isStep ? episode.scope().conversation() : Optional.empty();
    Object words = line.wording() == 0 ? episode.text() : line.wording();
    return List.of(episode.role(), episode.speaker(), run, words);
  }
}
