package dev.engram4j.internal.recall;

import static java.util.Objects.requireNonNull;

import dev.engram4j.EpisodeKind;
import dev.engram4j.Role;
import dev.engram4j.internal.agent.Steps;
import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.embed.Mark;
import dev.engram4j.internal.embed.Pretence;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.Notes;
import dev.engram4j.internal.text.ParsedMessage;
import dev.engram4j.internal.text.RolePlay;
import dev.engram4j.internal.text.Sentence;
import dev.engram4j.internal.text.Trait;
import dev.engram4j.internal.text.Word;
import dev.engram4j.internal.text.Words;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An owner's episodes in columns. What a scan of all docs reads is in primitive arrays. */
final class EpisodeTable extends DocTable<Episode> {
  private static final int DOC_BYTES = 125;
  private static final int SPEAKER_BYTES = 80;

  final ConversationLinks threads = new ConversationLinks();
  final StatementTable statements;
  private final BitSet failures = new BitSet();
  private final Map<Long, Integer> speakerNumbers = new HashMap<>();

  private long[] seconds = new long[0];
  private int[] lengths = new int[0];
  private EpisodeFeatures[] forms = new EpisodeFeatures[0];
  private boolean[] answers = new boolean[0];
  private int[] speakers = new int[0];
  private float[] privacy = new float[0];
  private @Nullable String[] topics = new String[0];

  private Card.Lead[] leads = new Card.Lead[0];
  private long words;

  /** For each thread with a role-play, for how many more episodes that is taken to go on. */
  private final Map<Integer, Integer> games = new HashMap<>();

  EpisodeTable(Calibration calibration) {
    statements = new StatementTable(calibration);
  }

  /** Adds an episode, and returns whether its statements need vectors of their own. */
  boolean add(Episode episode) {
    ParsedMessage message = ParsedMessage.of(episode.text());
    int length = 0;
    for (Word word : message.words()) {
      if (!word.is(Trait.STOP)) {
        length++;
        postings.add(word.term(), docs());
        if (word.beginning() != 0) {
          postings.add(word.beginning(), docs());
        }
      }
    }
    return readStatements(place(episode, EpisodeFeatures.of(episode, message), length), message);
  }

  /** Adds an episode by its card. */
  void add(Episode episode, Card card) {
    Card.Prose prose = requireNonNull(card.prose());
    int doc = place(episode, prose.form(), prose.length());
    take(doc, card);
    if (prose.lead().equals(leads[doc])) {
      setGame(doc, prose.gameAfter());
      statements.add(doc, prose.statements(), cut -> read(doc, cut));
      if (askerOf(doc) != NONE && vectorsAtHand(askerOf(doc)) != null) {
        borrowQuestion(doc);
      }
    } else {
      readStatements(doc, ParsedMessage.of(episode.text()));
      need(doc);
    }
  }

  private int place(Episode episode, EpisodeFeatures form, int length) {
    int doc = append(episode.serial(), episode);
    if (doc == seconds.length) {
      grow();
    }
    lengths[doc] = length;
    forms[doc] = form;
    answers[doc] = episode.role() == Role.ASSISTANT && episode.kind().equals(EpisodeKind.MESSAGE);
    failures.set(doc, Steps.isFailure(episode));
    seconds[doc] = episode.time().getEpochSecond();
    speakers[doc] = episode.speaker().map(this::numberSpeaker).orElse(0);
    topics[doc] = episode.scope().topic().orElse(null);
    threads.add(doc, episode, length, other -> episode(other).place() > episode.place());
    words += length;
    int before = threads.previous(doc);
    boolean replies = before != NONE && answers[before] && forms[before].asking() > 0;
    leads[doc] =
        new Card.Lead(replies ? serial(before) : 0, games.getOrDefault(threads.of(doc), 0));
    return doc;
  }

  private boolean readStatements(int doc, ParsedMessage message) {
    int after = gameAfter(doc);
    setGame(doc, after);
    List<Sentence> said =
        leads[doc].game() > 0 && after > 0
            ? List.of()
            : StatementSplitter.sentencesOf(episode(doc), message);
    int asker = askerOf(doc);
    statements.add(doc, said, episode(doc), asker == NONE ? "" : episode(asker).text());
    borrowQuestion(doc);
    return StatementSplitter.needVectors(episode(doc), said);
  }

  /** Reads the sentence of a row that came from a card. */
  private SentenceFeatures read(int doc, Row.Cut cut) {
    need(doc);
    int asker = cut.isBare() ? askerOf(doc) : NONE;
    if (asker != NONE) {
      need(asker);
    }
    return StatementRows.sentenceOf(
        episode(doc).text(),
        cut,
        asker == NONE ? "" : episode(asker).text(),
        statements.calibration);
  }

  private void borrowQuestion(int doc) {
    int asker = statements.opensBare(doc) ? askerOf(doc) : NONE;
    Vectors ofQuestion = asker == NONE ? null : vectors(asker);
    if (ofQuestion != null) {
      statements.lendQuestion(doc, ofQuestion);
    }
  }

  /** Returns the doc of the question that a doc replied to when it was added, if that is here. */
  private int askerOf(int doc) {
    return leads[doc].asker() == 0 ? NONE : docOf(leads[doc].asker());
  }

  private void setGame(int doc, int left) {
    if (left > 0) {
      games.put(threads.of(doc), left);
    } else {
      games.remove(threads.of(doc));
    }
  }

  Card.Lead lead(int doc) {
    return leads[doc];
  }

  int gameAfter(int doc) {
    return RolePlay.episodesLeft(leads[doc].game(), episode(doc));
  }

  /** Adds the notes on a doc. They borrow its vectors until they have their own. */
  void addNotes(int doc, Notes notes) {
    statements.addNotes(doc, episode(doc).text(), notes);
    Vectors own = vectorsAtHand(doc);
    if (own != null) {
      statements.borrow(doc, own);
    }
  }

  @Override
  void attach(int doc, Vectors given) {
    super.attach(doc, given);
    privacy[doc] = 0;
    statements.borrow(doc, given);
    if (threads.next(doc) != NONE) {
      statements.lendQuestion(threads.next(doc), given);
    }
  }

  @Override
  void remove(int doc) {
    super.remove(doc);
    failures.clear(doc);
    threads.remove(doc, lengths[doc]);
    topics[doc] = null;
    words -= lengths[doc];
  }

  /** Returns a table of the same episodes without gaps. */
  EpisodeTable compacted() {
    EpisodeTable copy = new EpisodeTable(statements.calibration);
    for (int doc = 0; doc < docs(); doc++) {
      if (isLive(doc)) {
        Card card = cardIfDormant(doc);
        if (card == null) {
          copy.add(episode(doc));
        } else {
          copy.add(episode(doc), card);
        }
        Vectors ofSentences = statements.ownVectors(doc);
        if (ofSentences != null) {
          copy.statements.attachOwn(copy.docs() - 1, ofSentences);
        }
        NoteTable.Taken taken = statements.notes.on(doc);
        if (taken != null) {
          copy.addNotes(copy.docs() - 1, taken.notes);
          if (taken.vectors != null) {
            copy.statements.attachNotes(taken.notes.serial(), taken.vectors);
          }
        }
        Vectors kept = vectorsAtHand(doc);
        if (kept != null) {
          copy.attach(copy.docs() - 1, kept);
        }
      }
    }
    copy.postings.settle();
    return copy;
  }

  Episode episode(int doc) {
    return item(doc);
  }

  long second(int doc) {
    return seconds[doc];
  }

  /** Returns the number of words, without stop words. */
  int length(int doc) {
    return lengths[doc];
  }

  long words() {
    return words;
  }

  EpisodeFeatures form(int doc) {
    return forms[doc];
  }

  /** Returns whether an episode is the model's prose, as opposed to a step or a summary. */
  boolean isAnswer(int doc) {
    return answers[doc];
  }

  /** Returns the probability that an episode as a whole is private. */
  float privacy(int doc) {
    // Searches run side by side, and at worst work the same value out twice.
    float known = privacy[doc];
    if (known == 0) {
      known = statements.calibration.gistOf(episode(doc).text(), vectors(doc)).is(Mark.PRIVATE);
      privacy[doc] = known;
    }
    return known;
  }

  /**
   * Returns whether a statement is the user's, and in earnest: a model has noted it, or it is no
   * event and does not closely follow word that a part or somebody else's text is coming.
   */
  boolean isTold(int number) {
    int doc = statements.docs[number];
    if (statements.row(number).note() != null) {
      return true;
    }
    return !statements.row(number).isEvent()
        && threads
            .backFrom(threads.previous(doc))
            .limit(Pretence.REACH)
            .noneMatch(statements::announces);
  }

  /** Returns whether anybody but one person has spoken under a name. */
  boolean hasSeveralSpeakers() {
    return speakerNumbers.size() > 1;
  }

  boolean isAbout(int doc, String topic) {
    return topic.equals(topics[doc]);
  }

  /** Returns whether an episode happened after another, or at the same time and later in order. */
  boolean isLater(int doc, int other) {
    int byTime = episode(doc).time().compareTo(episode(other).time());
    return byTime != 0 ? byTime > 0 : episode(doc).place() > episode(other).place();
  }

  boolean haveOneAuthor(int doc, int other) {
    return speakers[doc] == speakers[other] && episode(doc).role() == episode(other).role();
  }

  /** Returns the number of an episode's speaker, or 0 if it has none. */
  int speaker(int doc) {
    return speakers[doc];
  }

  /** Returns the number of the speaker whose name begins with a term, or 0. */
  int speakerNamed(long term) {
    return speakerNumbers.getOrDefault(term, 0);
  }

  /** Returns the docs of the steps that failed. */
  IntStream failuresNewestFirst() {
    return StatementTable.newestFirst(failures);
  }

  long weight() {
    return weight(DOC_BYTES)
        + (long) speakerNumbers.size() * SPEAKER_BYTES
        + statements.weight()
        + threads.weight();
  }

  private int numberSpeaker(String name) {
    List<Word> parts = Words.of(name);
    if (parts.isEmpty()) {
      return 0;
    }
    int fresh = speakerNumbers.size() + 1;
    return speakerNumbers.computeIfAbsent(parts.get(0).term(), term -> fresh);
  }

  private void grow() {
    int capacity = grown(seconds.length);
    seconds = Arrays.copyOf(seconds, capacity);
    lengths = Arrays.copyOf(lengths, capacity);
    forms = Arrays.copyOf(forms, capacity);
    answers = Arrays.copyOf(answers, capacity);
    speakers = Arrays.copyOf(speakers, capacity);
    privacy = Arrays.copyOf(privacy, capacity);
    topics = Arrays.copyOf(topics, capacity);
    leads = Arrays.copyOf(leads, capacity);
  }
}
