package dev.engram4j.internal.recall;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.Hit;
import dev.engram4j.MemoryItem;
import dev.engram4j.Recollection;
import dev.engram4j.SemanticFact;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;

/**
 * Fits the best memories into the token budget. Surrounding turns shrink first, then passages, and
 * only then are the last hits dropped.
 */
final class Budget {
  private static final int ALL = Integer.MAX_VALUE;
  private static final List<Detail> DETAILS =
      List.of(
          new Detail(1600, 600, ALL),
          new Detail(1000, 320, ALL),
          new Detail(700, 200, ALL),
          new Detail(560, 140, ALL),
          new Detail(560, 140, 3),
          new Detail(480, 120, 2),
          new Detail(400, 100, 1),
          new Detail(300, 0, 0),
          new Detail(200, 0, 0),
          new Detail(140, 0, 0),
          new Detail(80, 0, 0));

  private static final int FIRST_STRIDE = 4;
  private static final int FACT_CHARS = 500;

  // The shares of the budget that facts may fill while there are episodes to show.
  private static final double PINNED_SHARE = 0.6;
  private static final double FACT_SHARE = 0.25;

  private final Question question;
  private final Excerpts excerpts;
  private final Block block;
  private final int budget;
  private final List<String> factLines = new ArrayList<>();
  private final List<Hit> factHits = new ArrayList<>();

  private Budget(Question question, Excerpts excerpts) {
    this.question = question;
    this.excerpts = excerpts;
    this.block = new Block(question.now());
    this.budget = question.profile().budget();
  }

  /** Takes facts and episodes best first, pinned facts before the others. */
  static Recollection fill(
      Question question, Excerpts excerpts, List<Scored> facts, List<Scored> episodes) {
    Budget budget = new Budget(question, excerpts);
    budget.addFacts(facts, !episodes.isEmpty());
    return budget.addEpisodes(episodes);
  }

  private void addFacts(List<Scored> facts, boolean leaveRoom) {
    long used = 0;
    for (Scored fact : facts) {
      Line line = fact.found().line();
      String passage = excerpts.best(line, FACT_CHARS);
      String shown = block.fact(line.memory(), passage);
      int tokens = question.tokenCounter().applyAsInt(shown);
      boolean pinned = line.memory() instanceof SemanticFact f && f.isPinned();
      double share = !leaveRoom ? 1 : pinned || factLines.isEmpty() ? PINNED_SHARE : FACT_SHARE;
      if (used + tokens <= share * budget) {
        used += tokens;
        factLines.add(shown);
        factHits.add(new RecalledHit(fact, passage, List.of()));
      }
    }
    while (!factLines.isEmpty() && render(List.of(), DETAILS.get(0)).tokens() > budget) {
      factLines.remove(factLines.size() - 1);
      factHits.remove(factHits.size() - 1);
    }
  }

  private Recollection addEpisodes(List<Scored> episodes) {
    // Each step down is a lesser detail or, after the least, one hit fewer.
    int least = DETAILS.size() - 1;
    IntFunction<Recollection> atStep =
        step ->
            render(
                episodes.subList(0, episodes.size() - Math.max(0, step - least)),
                DETAILS.get(Math.min(step, least)));
    int tooLarge = -1;
    int fits = least + episodes.size();
    Recollection fitting = null;
    while (fits - tooLarge > 1) {
      // Most blocks fit within a few steps, so the search begins among those.
      int step = Math.min((tooLarge + fits) / 2, tooLarge + FIRST_STRIDE + Math.max(0, tooLarge));
      Recollection tried = atStep.apply(step);
      if (tried.tokens() <= budget) {
        fits = step;
        fitting = tried;
      } else {
        tooLarge = step;
      }
    }
    return fitting == null ? atStep.apply(fits) : fitting;
  }

  private Recollection render(List<Scored> episodes, Detail detail) {
    Set<MemoryItem> taken = Collections.newSetFromMap(new IdentityHashMap<>());
    episodes.forEach(episode -> taken.add(episode.found().memory()));
    List<Shown> lines = new ArrayList<>();
    List<Hit> hits = new ArrayList<>(factHits);
    for (int rank = 0; rank < episodes.size(); rank++) {
      Found found = episodes.get(rank).found();
      String passage = excerpts.best(found.line(), detail.hitChars());
      lines.add(new Shown(found.line(), passage));
      List<EpisodicEntry> surrounding = new ArrayList<>();
      for (Line line : rank < detail.surroundedHits() ? found.around() : List.<Line>of()) {
        surrounding.add((EpisodicEntry) line.memory());
        if (taken.add(line.memory())) {
          String text = line.memory().text();
          // What leads up to a hit is the end of the turn before it.
          lines.add(
              new Shown(
                  line,
                  line.memory().equals(found.line().follows())
                      ? Excerpts.ending(text, detail.surroundingChars())
                      : Excerpts.opening(text, detail.surroundingChars())));
        }
      }
      hits.add(new RecalledHit(episodes.get(rank), passage, List.copyOf(surrounding)));
    }
    String prompt = block.of(factLines, lines);
    int tokens = prompt.isEmpty() ? 0 : question.tokenCounter().applyAsInt(prompt);
    return new Recalled(List.copyOf(hits), prompt, tokens);
  }

  /** How much is shown of each hit, of each surrounding turn, and around how many of the hits. */
  private record Detail(int hitChars, int surroundingChars, int surroundedHits) {}
}
