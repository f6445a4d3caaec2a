format: jb-book
root: book/index
parts:
  - caption: "Part I. The appendix, explained"
    chapters:
      - file: book/01-why
      - file: book/02-projectors
      - file: book/03-column-spaces
      - file: book/04-tools
      - file: book/05-differential
      - file: book/06-first-order
      - file: book/07-spectrum
      - file: book/08-existence
      - file: book/09-solver
      - file: book/10-convergence
  - caption: Part II. Beyond the appendix
    chapters:
      - file: book/11-checking
      - file: book/12-certificate
      - file: book/13-weak-factors
      - file: book/14-out-of-sample
      - file: book/15-economics
  - caption: Try it
    chapters:
      - file: book/playground
      - file: book/practice
      - file: book/exercises
  - caption: Labs
    chapters:
      - file: book/install
      - file: notebooks/lab-derivations
      - file: notebooks/lab-counterexamples
      - file: notebooks/lab-theorems
      - file: notebooks/lab-solver
      - file: notebooks/lab-pricing
      - file: notebooks/lab-your-data
  - caption: Reference
    chapters:
      - file: book/errata
      - file: book/checks
      - file: book/rules
      - file: book/notation
      - file: book/glossary
      - file: book/bibliography
      - file: book/subjects
      - file: book/api
  - caption: Manual
    chapters:
      - file: docs/page
      - file: docs/solver
      - file: docs/data
      - file: docs/evaluation
      - file: docs/checker
      - file: docs/checker-language
      - file: docs/checker-meaning
      - file: docs/tutor
      - file: docs/checker-papers
      - file: docs/checker-lemmas
      - file: docs/instructors
