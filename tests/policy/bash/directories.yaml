# Where `cat f` finds its file when it stands in the place of `@`.
# `...` is an unknown directory, and `|` comes before a second reading.
/repo/sub/f:
  - cd sub && @
  - cd -P -- sub && @
  - sudo cd sub && @
  - '! pushd sub && @'
  - time cd sub && @
/repo/f:
  - (cd sub) && @
  - cd sub & @
  - cd sub | @
  - ls | cd sub && @
  - x=$(cd sub); @
  - coproc cd sub; @
  - cd /repo; @
  - $cd sub; @
  - sh -c 'cd sub'; @
  - g() { cd sub; }; @
  - while a; do @; done
  - eval ls; @
  - case a in a) cd sub;; b) @;; esac
  - if a; then b; else c; fi; @
  - for a in b; do @; (cd c); done
/home/dev/f:
  - cd && @
  - pushd && @
  - cd $x; cd ~ && @
  - ssh host '@'
  - cd ~ && sh -c '@'
/x/f:
  - if cd /x; then @; fi
  - cd /x || cd /x && @
  - '{ a; cd /x; } && @'
  - cd a/../../x && @
/repo/./a/f:
  - CDPATH=/x; cd ./a && @
/repo/a/b/f:
  - env -C a env -C b sh -c '@'
/repo/f|/repo/link/../f:
  - cd link/.. && @
/repo/a/f|/repo/link/../a/f:
  - cd link/.. && cd a && @
'.../f':
  - cd sub; @
  - cd .; @
  - cd sub || exit; @
  - cd - && @
  - cd "$x" && @
  - popd && @
  - source a && @
  - CDPATH=/x; cd a && @
  - HOME=/x; cd && @
  - cd link/.. && cd .. && @
  - g() { @; }
  - su - -c '@'
  - g() { cd a; }; g && @
  - eval 'cd a' && @
  - alias g='cd a'; g && @
  - shopt -s lastpipe; a | cd b && @
  - while a; do @; cd b; done
  - until @; do cd b; done
  - if cd a; then b; else @; fi
  - if a; then cd b; fi && @
  - case a in a) cd b;& c) ;; d) @;; esac
  - case a in $(@)) esac
  - case a in a) cd b;; esac; @
