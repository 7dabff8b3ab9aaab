package dev.engram4j.benchmarks.recall;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.util.QueryBuilder;

/** Plain keyword search: Lucene's BM25 and English analyzer, as they come. */
final class Bm25 {
  private static final String FIELD = "text";
  private static final Analyzer ENGLISH = new EnglishAnalyzer();

  private Bm25() {}

  /** Returns a function from a question to the ids of the best messages. */
  static Function<String, List<String>> over(History history, int limit) {
    IndexSearcher searcher = index(history.messages());
    return question -> {
      Query query = new QueryBuilder(ENGLISH).createBooleanQuery(FIELD, question);
      try {
        return query == null
            ? List.of()
            : Arrays.stream(searcher.search(query, limit).scoreDocs)
                .map(hit -> history.messages().get(hit.doc).id())
                .toList();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    };
  }

  private static IndexSearcher index(List<Message> messages) {
    Directory heap = new ByteBuffersDirectory();
    // Without merges, a document's number is its message's index.
    IndexWriterConfig config =
        new IndexWriterConfig(ENGLISH).setMergePolicy(NoMergePolicy.INSTANCE);
    try (IndexWriter writer = new IndexWriter(heap, config)) {
      for (Message message : messages) {
        writer.addDocument(List.of(new TextField(FIELD, message.signedText(), Field.Store.NO)));
      }
      writer.commit();
      return new IndexSearcher(DirectoryReader.open(heap));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
