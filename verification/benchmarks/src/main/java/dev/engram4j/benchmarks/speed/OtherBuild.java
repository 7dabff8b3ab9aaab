package dev.engram4j.benchmarks.speed;

import dev.engram4j.Engram;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** Runs a contender against another build of the library, in this JVM and on the same libraries. */
final class OtherBuild {
  private OtherBuild() {}

  /**
   * Returns a contender from a class loader of its own, in which a class path comes before ours.
   *
   * @throws IllegalArgumentException if that class path holds no other build
   */
  @SuppressWarnings("unchecked") // It is the given class, defined a second time.
  static <T> ToLongFunction<T> load(String classPath, Class<? extends ToLongFunction<T>> contender)
      throws IOException, ReflectiveOperationException {
    List<URL> urls = new ArrayList<>();
    String both = classPath + File.pathSeparator + System.getProperty("java.class.path");
    for (String entry : both.split(File.pathSeparator, -1)) {
      urls.add(Path.of(entry).toAbsolutePath().normalize().toUri().toURL());
    }
    // The loader stays open, since the contender loads classes for as long as it runs.
    var loader = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    if (origin(loader.loadClass(Engram.class.getName())).equals(origin(Engram.class))) {
      throw new IllegalArgumentException(classPath + " holds no other build of memory-core.");
    }
    return (ToLongFunction<T>) loader.loadClass(contender.getName()).getConstructor().newInstance();
  }

  private static String origin(Class<?> type) {
    return type.getProtectionDomain().getCodeSource().getLocation().toString();
  }
}
