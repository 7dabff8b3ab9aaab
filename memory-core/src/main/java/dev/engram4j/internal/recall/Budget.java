package dev.engram4j.internal.recall;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.Hit;
import dev.engram4j.MemoryItem;
import dev.engram4j.Recollection;
import dev.engram4j.internal.agent.Steps;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.Clip;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;

/**
 * Fits the best memories into the token budget: facts, then episodes, then statements. Episodes
 * leave statements the share that the message calls for. To that end their surrounding turns shrink
 * first, then their passages; only to keep the whole budget are the last hits dropped.
 */
final class Budget {
  private static final int ALL = Integer.MAX_VALUE;
  private static final List<Detail> DETAILS =
      List.of(
          new Detail(1600, 600, ALL, ALL),
          new Detail(1000, 320, ALL, ALL),
          new Detail(700, 200, ALL, ALL),
          new Detail(560, 140, ALL, ALL),
          new Detail(560, 140, 3, 3),
          new Detail(480, 120, 2, 3),
          new Detail(400, 100, 1, 3),
          new Detail(300, 0, 0, 2),
          new Detail(200, 0, 0, 1),
          new Detail(140, 0, 0, 0),
          new Detail(80, 0, 0, 0));
  private static final int FIRST_STRIDE = 4;

  /** A passage this short is seldom a whole sentence. */
  private static final int QUOTED_CHARS = 200;

  private static final int FACT_CHARS = 500;

  /** A tool's result is mostly bulk, so an agent's step is shown briefly whatever the budget. */
  private static final int STEP_CHARS = 400;

  // The shares of the budget that facts may fill while there is anything else to show.
  private static final double PINNED_SHARE = 0.6;
  private static final double FACT_SHARE = 0.25;
  private static final double FACT_SHARE_OF_REQUEST = 0.1;
  private static final double FACT_SHARE_OF_OVERVIEW = 0.45;

  /** The share of the budget that episodes leave to the statements of a request. */
  private static final double STATEMENT_SHARE = 0.7;

  private final ParsedQuery query;
  private final Excerpts excerpts;
  private final RunNotes notes;
  private final Block block;
  private final int budget;
  private final List<RecalledHit> facts = new ArrayList<>();

  /** The best statement of each episode, which stands for the episode when that must be cut. */
  private final IdentityHashMap<MemoryItem, String> quotations = new IdentityHashMap<>();

  Budget(ParsedQuery query, Excerpts excerpts, RunNotes notes) {
    this.notes = notes;
    this.query = query;
    this.excerpts = excerpts;
    this.block = new Block(query, notes.text());
    this.budget = query.profile.budget();
  }

  /** Takes each kind of memory best first, and pinned facts before the others. */
  Recollection fill(
      List<RecalledHit> rankedFacts,
      List<RecalledHit> episodes,
      List<RecalledHit> statements,
      String note) {
    statements.forEach(one -> quotations.putIfAbsent(one.memory(), one.passage()));
    addFacts(rankedFacts, !episodes.isEmpty() || !statements.isEmpty());
    Draft full = addStatements(addEpisodes(episodes, roomFor(statements)), statements);
    String prompt = Block.with(full.prompt(), note);
    int tokens = note.isEmpty() ? full.tokens() : count(prompt);
    return new FilledBlock(
        full.hits(), full.timeline().statements(), prompt, tokens, notes.lessons);
  }

  private void addFacts(List<RecalledHit> ranked, boolean leaveRoom) {
    double unpinnedShare =
        query.isOverview()
            ? FACT_SHARE_OF_OVERVIEW
            : FACT_SHARE + query.statementShare() * (FACT_SHARE_OF_REQUEST - FACT_SHARE);
    long used = 0;
    for (RecalledHit whole : ranked) {
      RecalledHit fact = whole.shownAs(excerpts.best(whole.found().line(), FACT_CHARS), List.of());
      int tokens = count(block.fact(fact)) + countStatements(fact.later());
      boolean pinned = ((Fact) fact.memory()).isPinned();
      double share = !leaveRoom ? 1 : pinned || facts.isEmpty() ? PINNED_SHARE : unpinnedShare;
      if (used + tokens <= share * budget) {
        used += tokens;
        facts.add(fact);
      }
    }
    while (!facts.isEmpty() && draft(List.of(), DETAILS.get(0)).tokens() > budget) {
      facts.remove(facts.size() - 1);
    }
  }

  private int roomFor(List<RecalledHit> statements) {
    double most = query.statementShare() * STATEMENT_SHARE * budget;
    int wanted = 0;
    for (int i = 0; i < statements.size() && wanted < most; i++) {
      wanted += countStatements(statements.subList(i, i + 1));
    }
    return (int) Math.min(most, wanted);
  }

  private Draft addEpisodes(List<RecalledHit> episodes, int reserved) {
    // Each step down is a lesser detail or, after the least, one hit fewer.
    int least = DETAILS.size() - 1;
    IntFunction<Draft> atStep =
        step ->
            draft(
                episodes.subList(0, episodes.size() - Math.max(0, step - least)),
                DETAILS.get(Math.min(step, least)));
    int tooLarge = episodes.isEmpty() ? least : -1;
    int fits = least + episodes.size();
    Draft fitting = null;
    while (fits - tooLarge > 1) {
      // Most blocks fit within a few steps, so the search begins among those.
      int step = Math.min((tooLarge + fits) / 2, tooLarge + FIRST_STRIDE + Math.max(0, tooLarge));
      // If statements take over half of the budget, it begins among the least details instead.
      step = fitting == null && tooLarge < 0 && reserved > budget / 2 ? least - 2 : step;
      Draft tried = atStep.apply(step);
      if (tried.tokens() <= budget - (step < least - 1 ? reserved : 0)) {
        fits = step;
        fitting = tried;
      } else {
        tooLarge = step;
      }
    }
    return fitting == null ? atStep.apply(fits) : fitting;
  }

  private Draft addStatements(Draft draft, List<RecalledHit> ranked) {
    int heading = draft.timeline().isEmpty() ? count(block.frame()) : 0;
    double room = Math.min(budget - draft.tokens() - heading, query.statementShare() * budget);
    Timeline timeline = draft.timeline().copy();
    List<List<RecalledHit>> added = new ArrayList<>();
    for (RecalledHit statement : ranked) {
      List<RecalledHit> group = new ArrayList<>(List.of(statement));
      group.addAll(statement.later());
      int tokens = countStatements(group.stream().filter(one -> !timeline.shows(one)).toList());
      if (tokens <= room) {
        room -= tokens;
        added.add(group);
        group.forEach(timeline::addStatement);
      }
    }
    // A token counter may give the whole block more tokens than the sum of its lines.
    Draft full = added.isEmpty() ? draft : render(draft.hits(), timeline);
    while (full.tokens() > budget && !added.isEmpty()) {
      added.remove(added.size() - 1);
      Timeline fewer = draft.timeline().copy();
      added.forEach(group -> group.forEach(fewer::addStatement));
      full = render(draft.hits(), fewer);
    }
    return full;
  }

  private Draft draft(List<RecalledHit> episodes, Detail detail) {
    Timeline timeline = new Timeline();
    facts.forEach(fact -> fact.later().forEach(timeline::addStatement));
    List<Hit> hits = new ArrayList<>(facts);
    hits.addAll(notes.hits);
    Set<MemoryItem> taken = Collections.newSetFromMap(new IdentityHashMap<>());
    episodes.forEach(episode -> taken.add(episode.memory()));
    for (int rank = 0; rank < episodes.size(); rank++) {
      RecalledHit hit = episodes.get(rank);
      RankedCandidate found = hit.found();
      String passage = passageOf(found, detail);
      timeline.addEpisode(found.line(), passage);
      List<EpisodicEntry> surrounding = new ArrayList<>();
      for (BlockEntry line :
          rank < detail.surroundedHits() ? found.around() : List.<BlockEntry>of()) {
        Episode turn = line.episode();
        surrounding.add(turn);
        if (!notes.shows(turn) && taken.add(turn)) {
          int chars = charsOf(line, detail.surroundingChars());
          // What leads up to a hit is the end of the turn before it.
          boolean leadsUp = turn.equals(found.line().follows()) && !Steps.isStep(turn);
          timeline.addEpisode(
              line,
              leadsUp ? Excerpts.ending(turn.text(), chars) : Clip.passage(turn.text(), 0, chars));
        }
      }
      if (rank < detail.followedHits()) {
        hit.later().forEach(timeline::addStatement);
      }
      hits.add(hit.shownAs(passage, surrounding));
    }
    return render(List.copyOf(hits), timeline);
  }

  private String passageOf(RankedCandidate episode, Detail detail) {
    String quotation = quotations.get(episode.memory());
    boolean isCut = episode.memory().text().length() > detail.hitChars();
    return quotation != null
            && isCut
            && detail.hitChars() <= QUOTED_CHARS
            && quotation.length() <= 2 * detail.hitChars()
        ? quotation
        : excerpts.best(episode.line(), charsOf(episode.line(), detail.hitChars()));
  }

  private static int charsOf(BlockEntry line, int most) {
    return Steps.isStep(line.episode()) ? Math.min(most, STEP_CHARS) : most;
  }

  private Draft render(List<Hit> hits, Timeline timeline) {
    List<String> current = new ArrayList<>();
    List<String> questioned = new ArrayList<>();
    for (RecalledHit fact : facts) {
      (fact.found().later().isEmpty() ? current : questioned).add(block.fact(fact));
    }
    String prompt = block.of(current, questioned, timeline.lines());
    return new Draft(hits, timeline, prompt, prompt.isEmpty() ? 0 : count(prompt));
  }

  private int countStatements(List<RecalledHit> statements) {
    int tokens = 0;
    for (RecalledHit statement : statements) {
      RankedCandidate found = statement.found();
      tokens +=
          found.isSentAnyway() ? 0 : count(block.statement(found.line(), statement.passage()));
    }
    return tokens;
  }

  private int count(String text) {
    return query.ranking.tokenCounter().applyAsInt(text);
  }

  /**
   * How much is shown of the episodes.
   *
   * @param surroundedHits how many of the hits come with their surrounding turns
   * @param followedHits how many come with the later words on them
   */
  private record Detail(int hitChars, int surroundingChars, int surroundedHits, int followedHits) {}

  /** A version of the block. */
  private record Draft(List<Hit> hits, Timeline timeline, String prompt, int tokens) {}
}
