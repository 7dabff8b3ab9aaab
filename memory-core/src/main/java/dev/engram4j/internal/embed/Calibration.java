package dev.engram4j.internal.embed;

import dev.engram4j.internal.embed.LinearModel.Sample;
import dev.engram4j.internal.support.Clip;
import dev.engram4j.internal.support.Resources;
import dev.engram4j.internal.text.Trait;
import dev.engram4j.internal.text.Word;
import dev.engram4j.internal.text.Words;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads one embedder's vectors: what a message wants, what a sentence tells, and what a cosine is
 * worth. All of it is fitted to that embedder's vectors of the texts in {@code examples.txt}, so
 * another embedder needs no setting. Immutable once it is returned.
 */
@SuppressWarnings("EnumOrdinal") // Reordering the labels needs a new VERSION anyway.
public final class Calibration {
  /** Rises with any change to the examples, the labels, the features or the stored form. */
  public static final int VERSION = 2;

  // The names of the resources with the calibration of the default model, and of words alone.
  public static final String DEFAULT_RESOURCE = "default-model.bin";
  public static final String WORDS_RESOURCE = "words-alone.bin";

  private static final float[] NO_VECTOR = {};
  private static final int LANGUAGES = 15;

  /** The mean cosine of unrelated texts from which an embedder's vectors get an offset. */
  private static final float CROWDED_COSINE = 0.2f;

  private static final int USUAL_DEVIATIONS = 6;
  private static final float ROUNDING = 1e-3f;
  private static final int SEARCH_WORDS = 2;
  private static final int OPENING_CHARS = 400;
  private static final float SURE = 0.8f;
  private static final Set<Long> SMALL_TALK =
      Example.ALL.stream()
          .filter(example -> example.has(MessageKind.SMALLTALK))
          .flatMap(example -> Words.of(example.text()).stream())
          .map(Word::term)
          .collect(Collectors.toUnmodifiableSet());

  /** What is taken from every vector before it is used; mostly zeros. See {@link #offset}. */
  private final float[] offset;

  /** What the examples' vectors have in common after that. */
  private final float[] centre;

  /** The standard deviation of each dimension. */
  private final float[] spread;

  private final LinearModel kinds;
  private final LinearModel gists;
  private final LinearModel languages;

  /** The scale of cosines in each language, English first. */
  private final CosineScale[] scales = new CosineScale[LANGUAGES];

  private int fingerprint;

  private Calibration(int dimensions) {
    offset = new float[dimensions];
    centre = new float[dimensions];
    spread = new float[dimensions];
    kinds = new LinearModel(true, MessageKind.values().length, dimensions);
    gists = new LinearModel(false, Gist.LABELS.size(), dimensions);
    languages = new LinearModel(true, LANGUAGES, dimensions);
    Arrays.fill(scales, CosineScale.STANDARD);
  }

  /** Returns the texts that {@link #fit} needs vectors of. */
  public static List<String> texts() {
    return Example.ALL.stream().map(Example::text).toList();
  }

  /** Returns the calibration that goes by words alone, for use without an embedder. */
  public static Calibration ofWords() {
    return OfWords.INSTANCE;
  }

  /** Returns the calibration of all-MiniLM-L6-v2, which ships in the jar. */
  public static Calibration ofDefaultModel() {
    return OfDefaultModel.INSTANCE;
  }

  /**
   * Fits a calibration to a unit vector for each of the {@link #texts}, all of one length, which is
   * 0 for words alone.
   */
  public static Calibration fit(List<float[]> embedded) {
    Calibration fitted = new Calibration(embedded.get(0).length);
    float[] common = mean(embedded);
    if (VectorMath.dot(common, common) > CROWDED_COSINE) {
      VectorMath.add(fitted.offset, 1, common);
    }
    List<float[]> vectors =
        embedded.stream().map(vector -> VectorMath.less(vector, fitted.offset)).toList();
    VectorMath.add(fitted.centre, 1, mean(vectors));
    for (int d = 0; d < fitted.spread.length; d++) {
      double squares = 0;
      for (float[] vector : vectors) {
        squares += Math.pow(vector[d] - fitted.centre[d], 2);
      }
      fitted.spread[d] = (float) Math.sqrt(squares / vectors.size());
    }
    List<String> codes = Example.ALL.stream().map(Example::language).distinct().toList();
    fitted.kinds.fit(fitted.samples(vectors, Calibration::kindTargets));
    fitted.gists.fit(fitted.samples(vectors, Calibration::gistTargets));
    fitted.languages.fit(
        fitted.samples(
            vectors,
            example ->
                example.isPhrase()
                    ? NO_VECTOR
                    : oneOf(LANGUAGES, codes.indexOf(example.language()))));
    for (int language = 0; language < LANGUAGES && fitted.centre.length > 0; language++) {
      String code = codes.get(language);
      fitted.scales[language] =
          CosineScale.of(
              IntStream.range(0, vectors.size())
                  .filter(i -> Example.ALL.get(i).language().equals(code))
                  .filter(i -> !Example.ALL.get(i).isPhrase())
                  .mapToObj(vectors::get)
                  .toList());
    }
    // Storing rounds the weights, and this instance must rank exactly as one that loads them.
    return fromBytes(fitted.toBytes());
  }

  /**
   * Reads the stored form.
   *
   * @throws BufferUnderflowException if it is cut short
   */
  public static Calibration fromBytes(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    Calibration read = new Calibration(in.getChar());
    for (int d = 0; d < read.centre.length; d++) {
      read.offset[d] = in.getFloat();
      read.centre[d] = in.getFloat();
      read.spread[d] = in.getFloat();
    }
    Arrays.setAll(read.scales, language -> new CosineScale(in.getFloat(), in.getFloat()));
    List.of(read.kinds, read.gists, read.languages).forEach(model -> model.read(in));
    read.fingerprint = Arrays.hashCode(bytes);
    return read;
  }

  /** Returns the stored form. */
  public byte[] toBytes() {
    List<LinearModel> models = List.of(kinds, gists, languages);
    int ownBytes = Character.BYTES + Float.BYTES * (3 * centre.length + 2 * LANGUAGES);
    ByteBuffer out =
        ByteBuffer.allocate(ownBytes + models.stream().mapToInt(LinearModel::bytes).sum());
    out.putChar((char) centre.length);
    for (int d = 0; d < centre.length; d++) {
      out.putFloat(offset[d]).putFloat(centre[d]).putFloat(spread[d]);
    }
    for (CosineScale scale : scales) {
      out.putFloat(scale.mean()).putFloat(scale.deviation());
    }
    models.forEach(model -> model.write(out));
    return out.array();
  }

  /** Returns a hash of all that was fitted. */
  public int fingerprint() {
    return fingerprint;
  }

  /**
   * Returns whether a unit vector is of the model that this was fitted to. Every dimension of such
   * a vector is in its usual range, and some ranges are so narrow that another model misses them.
   */
  public boolean recognises(float[] vector) {
    return vector.length == centre.length
        && IntStream.range(0, centre.length)
            .allMatch(
                d -> Math.abs(vector[d] - centre[d]) <= USUAL_DEVIATIONS * spread[d] + ROUNDING);
  }

  /** Reads a user's message from its words and, if it has one, its unit vector. */
  public Intent intentOf(List<Word> words, float @Nullable [] vector) {
    Features features = Features.of(words);
    float[] input = centred(vector);
    float[] inLanguage = languages.probabilities(languages.logits(features), input);
    // A name or a code looks a little like many languages, so English needs no majority.
    boolean isEnglish =
        inLanguage[0] >= 0.4
            && 2 * words.stream().filter(word -> word.is(Trait.OTHER_SCRIPT)).count()
                <= words.size();
    float total = 0;
    float mean = 0;
    float deviation = 0;
    for (int other = 1; other < LANGUAGES && !isEnglish; other++) {
      float share = inLanguage[other];
      total += share;
      mean += share * scales[other].mean();
      deviation += share * scales[other].deviation();
    }
    float[] ofKind = kinds.probabilities(kinds.logits(features), input);
    boolean isSure = ofKind[MessageKind.SMALLTALK.ordinal()] >= SURE || words.size() > SEARCH_WORDS;
    if ((!isSure || input.length == 0 || !isEnglish) && !isSmallTalk(words)) {
      // The model takes any short message for a greeting, but it may be a few words to search for.
      ofKind[MessageKind.PAST.ordinal()] += ofKind[MessageKind.SMALLTALK.ordinal()];
      ofKind[MessageKind.SMALLTALK.ordinal()] = 0;
    }
    return new Intent(
        ofKind,
        new Gist(gists.probabilities(gists.logits(features), input)),
        isEnglish ? scales[0] : new CosineScale(mean / total, deviation / total),
        isEnglish);
  }

  /** Reads the opening of a message, from its words and, if it has them, its vectors. */
  public Intent intentOf(String text, @Nullable Vectors vectors) {
    return intentOf(
        Words.of(Clip.head(text, OPENING_CHARS)), vectors == null ? null : vectors.overall());
  }

  /** Reads the opening of a text, from its words and, if it has them, its vectors. */
  public Gist gistOf(String text, @Nullable Vectors vectors) {
    return gistOf(
        wordEvidence(Words.of(Clip.head(text, OPENING_CHARS))),
        vectors == null ? null : vectors.overall());
  }

  /** Returns what a sentence's words add to its {@link #gistOf gist}, to keep for its vector. */
  public float[] wordEvidence(List<Word> words) {
    return gists.logits(Features.of(words));
  }

  /** Reads a sentence from its {@link #wordEvidence} and, if it has one, its unit vector. */
  public Gist gistOf(float[] wordEvidence, float @Nullable [] vector) {
    return new Gist(gists.probabilities(wordEvidence, centred(vector)));
  }

  /**
   * Returns what must be taken from a vector before it is compared or read. Some embedders crowd
   * all vectors around one direction, which hides what sets them apart. Nobody may change it.
   */
  public float[] offset() {
    return offset;
  }

  /** Returns what the vectors of all texts have in common. Nobody may change it. */
  public float[] centre() {
    return centre;
  }

  private static boolean isSmallTalk(List<Word> words) {
    return words.stream()
        .allMatch(
            word ->
                word.is(Trait.STOP) || word.is(Trait.ASSENT) || SMALL_TALK.contains(word.term()));
  }

  private float[] centred(float @Nullable [] vector) {
    if (vector == null || vector.length != centre.length) {
      return NO_VECTOR;
    }
    return VectorMath.less(vector, centre);
  }

  private static float[] mean(List<float[]> vectors) {
    float[] mean = new float[vectors.get(0).length];
    vectors.forEach(vector -> VectorMath.add(mean, 1f / vectors.size(), vector));
    return mean;
  }

  private List<Sample> samples(List<float[]> vectors, Function<Example, float[]> targets) {
    List<Sample> samples = new ArrayList<>();
    for (int i = 0; i < vectors.size(); i++) {
      Example example = Example.ALL.get(i);
      float[] wanted = targets.apply(example);
      if (wanted.length > 0) {
        samples.add(
            new Sample(Features.of(Words.of(example.text())), centred(vectors.get(i)), wanted));
      }
    }
    return samples;
  }

  /**
   * A lasting statement counts as a request, since its answer may depend on the user. A complaint
   * or an instruction is a task.
   */
  private static float[] kindTargets(Example example) {
    MessageKind[] kinds = MessageKind.values();
    Optional<MessageKind> labelled = Arrays.stream(kinds).filter(example::has).findAny();
    boolean isTask = example.has(Area.TROUBLE) || example.has(Mark.INSTRUCTION);
    MessageKind ofStatement = isTask ? MessageKind.TASK : MessageKind.REQUEST;
    return labelled.isPresent() || example.has(Mark.LASTING)
        ? oneOf(kinds.length, labelled.orElse(ofStatement).ordinal())
        : NO_VECTOR;
  }

  private static float[] gistTargets(Example example) {
    float[] targets = new float[Gist.LABELS.size()];
    for (int label = 0; label < targets.length; label++) {
      Enum<?> named = Gist.LABELS.get(label);
      targets[label] = !example.teaches(named) ? Float.NaN : example.has(named) ? 1 : 0;
    }
    return targets;
  }

  private static float[] oneOf(int labels, int label) {
    float[] targets = new float[labels];
    targets[label] = 1;
    return targets;
  }

  private static final class OfDefaultModel {
    static final Calibration INSTANCE =
        fromBytes(Resources.bytes(Calibration.class, DEFAULT_RESOURCE));
  }

  private static final class OfWords {
    static final Calibration INSTANCE =
        fromBytes(Resources.bytes(Calibration.class, WORDS_RESOURCE));
  }
}
