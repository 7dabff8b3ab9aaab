package dev.engram4j.internal.memory;

import dev.engram4j.EngramException;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.FactDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.embed.Gist;
import dev.engram4j.internal.embed.Pretence;
import dev.engram4j.internal.embed.QueryEmbedder;
import dev.engram4j.internal.facts.grammar.LocalExtractor;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.SortedMaps;
import dev.engram4j.internal.text.Cue;
import dev.engram4j.internal.text.ParsedMessage;
import dev.engram4j.spi.FactProposal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds, by the learned marks, the messages that say who the user is but do not mean it. That may
 * need the embedder, so it is done before a write takes its lock.
 */
public record Earnestness(OwnerCache owners, @Nullable QueryEmbedder embedder, Settings settings) {
  private static final Pattern WHO_THE_USER_IS =
      Pattern.compile(
          "(preferred_)?name|age|birthday|identity|email|phone|address|location|origin|home"
              + "|occupation|employer|marital_status|allergy|diet.*|avoids|condition|medication");

  /** What is claimed looks alike in jest and in earnest, so only the words before this are read. */
  private static final Pattern WRITER = Pattern.compile("(?i)\\b(?:i|im|ive|my names?)\\b");

  /** For each key that people joke about, the words in which the examples put a value. */
  private static final Map<String, String> JOKED_ABOUT =
      Map.of("allergy", "allergic to ", "location", "living in ");

  /** A turn has not embedded a longer message whole, and it is slow to embed. */
  private static final int LONGEST_EMBEDDED = 600;

  /** The drafts from which no facts are to be drawn, and the phrases that are figures of speech. */
  record Verdict(Set<EpisodeDraft> pretended, Set<String> figures) {
    boolean admits(FactProposal proposal) {
      return phraseOf(proposal.fact()).filter(figures::contains).isEmpty();
    }
  }

  Verdict judge(MemoryScope scope, List<EpisodeDraft> drafts) {
    Verdict verdict = new Verdict(new HashSet<>(), new HashSet<>());
    for (int at = 0; at < drafts.size(); at++) {
      EpisodeDraft draft = drafts.get(at);
      long deadline = System.nanoTime() + settings.turnDeadline().dividedBy(4).toNanos();
      List<FactDraft> claims = claimsIn(scope, draft);
      if (!claims.isEmpty() && isPretended(scope, drafts.subList(0, at + 1), deadline)) {
        verdict.pretended().add(draft);
      }
      claims.stream()
          .flatMap(claim -> phraseOf(claim).stream())
          .filter(phrase -> reads(Pretence::isFigure, scope, phrase, deadline))
          .forEach(verdict.figures()::add);
    }
    return verdict;
  }

  private static Optional<String> phraseOf(FactDraft claim) {
    return Optional.ofNullable(JOKED_ABOUT.get(claim.key())).map(words -> words + claim.value());
  }

  /** Returns what the grammar would conclude from a draft about who the user is. */
  private List<FactDraft> claimsIn(MemoryScope scope, EpisodeDraft draft) {
    if (!settings.extractsLocally() || !draft.yieldsFacts()) {
      return List.of();
    }
    Episode said =
        Episode.of(draft, 0, "", scope, settings.clock().instant(), settings.zone(), false);
    return new LocalExtractor()
        .extract(List.of(said), List.of()).stream()
            .map(FactProposal::fact)
            .filter(fact -> WHO_THE_USER_IS.matcher(fact.key()).matches())
            .toList();
  }

  /** Judges the last of some drafts. */
  private boolean isPretended(MemoryScope scope, List<EpisodeDraft> drafts, long deadline) {
    String own = ParsedMessage.of(drafts.get(drafts.size() - 1).text()).ownWords().strip();
    Matcher writer = WRITER.matcher(own);
    String frame = writer.find() ? own.substring(0, writer.start()).strip() : "";
    return (!frame.isEmpty() && reads(Pretence::isFramedBy, scope, frame, deadline))
        || lastWords(scope, drafts).stream()
            .takeWhile(text -> !Cue.GAME_OVER.isIn(text))
            .skip(1)
            .anyMatch(text -> reads(Pretence::isAnnouncedBy, scope, text, deadline));
  }

  /** Returns the last draft's text and the user's messages within reach of it, newest first. */
  private List<String> lastWords(MemoryScope scope, List<EpisodeDraft> drafts) {
    int stored = Pretence.REACH + 1 - drafts.size();
    List<String> texts = new ArrayList<>();
    drafts.subList(Math.max(0, -stored), drafts.size()).stream()
        .filter(draft -> draft.role() == Role.USER)
        .forEach(draft -> texts.add(0, draft.text()));
    if (stored > 0 && scope.conversation().isPresent()) {
      texts.addAll(
          owners.read(
              scope,
              state ->
                  SortedMaps.values(state.episodes().conversation(scope).descendingMap())
                      .limit(stored)
                      .filter(episode -> episode.role() == Role.USER)
                      .map(Episode::text)
                      .toList()));
    }
    return texts;
  }

  /**
   * Returns whether a text passes a test. Words alone would take too many true statements for
   * pretence, so none passes while the embedder is missing, not calibrated yet, down or late.
   */
  private boolean reads(Predicate<Gist> test, MemoryScope scope, String text, long deadline) {
    if (embedder == null || text.length() > LONGEST_EMBEDDED) {
      return false;
    }
    Calibration calibration = embedder.calibration(System.nanoTime());
    if (calibration.equals(Calibration.ofWords())) {
      return false;
    }
    try {
      var vectors = embedder.embed(scope.owner(), Role.USER, text, deadline, false);
      return test.test(calibration.gistOf(text, vectors.less(calibration.offset())));
    } catch (EngramException e) {
      return false;
    }
  }
}
