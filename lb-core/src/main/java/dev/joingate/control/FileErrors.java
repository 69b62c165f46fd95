package dev.joingate.control;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Locale;

/** Says why a file could not be used, where Java's message would be just its name. */
public final class FileErrors {
  private FileErrors() {}

  public static String plain(IOException failure) {
    if (failure instanceof AccessDeniedException) {
      return "permission denied";
    }
    if (failure instanceof NoSuchFileException) {
      return "no such file or folder";
    }
    if (failure instanceof FileAlreadyExistsException exists) {
      return exists.getFile() + " is in the way";
    }
    String said = failure instanceof FileSystemException e ? e.getReason() : failure.getMessage();
    return String.valueOf(said).toLowerCase(Locale.ROOT);
  }
}
