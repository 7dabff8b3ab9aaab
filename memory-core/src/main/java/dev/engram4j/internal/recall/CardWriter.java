package dev.engram4j.internal.recall;

import dev.engram4j.internal.recall.Sketches.Sketch;
import dev.engram4j.internal.text.Range;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the cards of an index that was built from texts and has no notes. {@link CardReader} is
 * its inverse. Each array follows its length.
 */
record CardWriter(DataOutput out) {
  void write(SearchIndex index, LongPredicate serials) throws IOException {
    write(index.facts(), serials, doc -> {});
    EpisodeTable episodes = index.episodes();
    Sketch[] ofStatements = episodes.statements.sketches.byDoc(episodes.statements.size());
    write(episodes.statements.sketches.plainMean());
    write(episodes, serials, doc -> write(episodes, doc, ofStatements));
  }

  private interface Rest {
    void write(int doc) throws IOException;
  }

  private void write(DocTable<?> table, LongPredicate serials, Rest rest) throws IOException {
    Postings.Packed postings = table.postings.pack(table.docs());
    Sketch[] sketches = table.sketches.byDoc(table.docs());
    int[] docs =
        IntStream.range(0, table.docs()).filter(doc -> serials.test(table.serial(doc))).toArray();
    out.writeInt(postings.docs());
    write(postings.terms());
    write(postings.lengths());
    write(postings.steps());
    write(table.sketches.plainMean());
    out.writeInt(docs.length);
    for (int doc : docs) {
      out.writeLong(table.serial(doc));
      out.writeInt(doc);
      write(sketches[doc].signs());
      rest.write(doc);
    }
  }

  private void write(EpisodeTable episodes, int doc, Sketch[] ofStatements) throws IOException {
    EpisodeFeatures form = episodes.form(doc);
    out.writeInt(form.traits());
    out.writeInt(form.names());
    out.writeFloat(form.asking());
    out.writeBoolean(form.isWish());
    out.writeBoolean(form.onlyAssents());
    out.writeLong(form.wording());
    out.writeInt(episodes.length(doc));
    out.writeLong(episodes.lead(doc).asker());
    out.writeByte(episodes.lead(doc).game());
    out.writeByte(episodes.gameAfter(doc));
    List<Row> rows = episodes.statements.of(doc);
    out.writeInt(rows.size());
    for (Row row : rows) {
      write(row.cut());
      write(row.profile());
      write(ofStatements[row.number()].signs());
    }
  }

  private void write(Row.Cut cut) throws IOException {
    write(cut.range());
    out.writeBoolean(cut.isEvent());
    out.writeBoolean(cut.asks());
    out.writeBoolean(cut.question() != null);
    write(cut.question());
    out.writeBoolean(cut.isBare());
  }

  private void write(Profile profile) throws IOException {
    out.writeFloat(profile.prior());
    out.writeFloat(profile.change());
    out.writeByte(profile.area());
    out.writeFloat(profile.inArea());
    out.writeInt(profile.flags());
    out.writeLong(profile.nameBits());
    out.writeLong(profile.termBits());
    write(profile.signs());
  }

  private void write(@Nullable Range range) throws IOException {
    if (range != null) {
      out.writeInt(range.start());
      out.writeInt(range.end());
    }
  }

  private void write(long[] values) throws IOException {
    out.writeInt(values.length);
    for (long value : values) {
      out.writeLong(value);
    }
  }

  private void write(int[] values) throws IOException {
    out.writeInt(values.length);
    for (int value : values) {
      out.writeInt(value);
    }
  }

  private void write(float[] values) throws IOException {
    out.writeInt(values.length);
    for (float value : values) {
      out.writeFloat(value);
    }
  }
}
