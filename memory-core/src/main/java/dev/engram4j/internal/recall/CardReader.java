package dev.engram4j.internal.recall;

import dev.engram4j.internal.recall.Sketches.Sketch;
import dev.engram4j.internal.store.format.Packing;
import dev.engram4j.internal.text.Range;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads what {@link CardWriter} has written. */
record CardReader(ByteBuffer in) {
  /** Hands over each card with its serial. */
  void read(BiConsumer<Long, Card> cards) {
    read(cards, null);
    float[] ofStatements = floats();
    read(cards, () -> prose(ofStatements));
  }

  private void read(BiConsumer<Long, Card> cards, @Nullable Supplier<Card.Prose> prose) {
    Postings.Packed postings =
        new Postings.Packed(in.getInt(), longs(), Packing.readInts(in), Packing.readInts(in));
    float[] mean = floats();
    for (int left = in.getInt(); left > 0; left--) {
      cards.accept(
          in.getLong(),
          new Card(
              postings,
              in.getInt(),
              new Sketch(longs(), mean),
              prose == null ? null : prose.get()));
    }
  }

  private Card.Prose prose(float[] mean) {
    return new Card.Prose(
        new EpisodeFeatures(in.getInt(), in.getInt(), in.getFloat(), flag(), flag(), in.getLong()),
        in.getInt(),
        new Card.Lead(in.getLong(), in.get()),
        in.get(),
        statements(mean));
  }

  private List<Card.Statement> statements(float[] mean) {
    List<Card.Statement> statements = new ArrayList<>(0);
    for (int left = in.getInt(); left > 0; left--) {
      statements.add(
          new Card.Statement(
              new Row.Cut(range(), flag(), flag(), flag() ? range() : null, flag()),
              profile(),
              new Sketch(longs(), mean)));
    }
    return statements;
  }

  private Profile profile() {
    return new Profile(
        in.getFloat(),
        in.getFloat(),
        in.get(),
        in.getFloat(),
        in.getInt(),
        in.getLong(),
        in.getLong(),
        longs());
  }

  private Range range() {
    return new Range(in.getInt(), in.getInt());
  }

  private boolean flag() {
    return in.get() != 0;
  }

  private long[] longs() {
    long[] values = new long[in.getInt()];
    for (int i = 0; i < values.length; i++) {
      values[i] = in.getLong();
    }
    return values;
  }

  private float[] floats() {
    float[] values = new float[in.getInt()];
    for (int i = 0; i < values.length; i++) {
      values[i] = in.getFloat();
    }
    return values;
  }
}
