;;; emacs.el --- Emacs gets a diagnostic through eglot  -*- lexical-binding: t -*-

(require 'cl-lib)

(find-file "lists/dawn-patrol.json")
;; `eglot-ensure' connects after the next command, and a batch run has none.
(run-hooks 'post-command-hook)

(let ((deadline (+ (float-time) 60)))
  (while (and (not (flymake-diagnostics)) (< (float-time) deadline))
    (accept-process-output nil 0.1)
    (flymake-start)))

(let ((found (mapcar (lambda (diagnostic)
                       (cons (buffer-substring-no-properties (flymake-diagnostic-beg diagnostic)
                                                             (flymake-diagnostic-end diagnostic))
                             (flymake-diagnostic-text diagnostic)))
                     (flymake-diagnostics))))
  (unless (and (equal (mapcar #'car found) '("\"bog-trol\""))
               (string-match-p "bog-troll" (cdar found)))
    (error "Expected one diagnostic that suggests bog-troll, but got %S" found)))

(eglot-shutdown (eglot-current-server) nil 60)
(princ "Emacs: got the diagnostic.\n")
