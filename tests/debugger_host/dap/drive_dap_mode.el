;;; -*- lexical-binding: t -*-
;; Debugs the file in GAME with dap-mode's own commands, and prints what Emacs shows at each stop.

(defvar stops 0)
(add-hook 'dap-stack-frame-changed-hook
          (lambda (session) (when (dap--debug-session-active-frame session) (cl-incf stops))))

(defun wait-until (condition)
  (while (not (funcall condition))
    (accept-process-output nil 0.05)))

(defun until-the-next-stop (action)
  (let ((before stops))
    (funcall action)
    (wait-until (lambda () (> stops before))))
  (let* ((session (dap--cur-session))
         (frame (dap--debug-session-active-frame session))
         (value (dap-request session "evaluate" :expression "type(self).__name__ if 'self' in dir() else None"
                             :frameId (gethash "id" frame) :context "watch")))
    (with-current-buffer (window-buffer)
      (princ (format "%s | %s | %s\n" (gethash "name" frame) (gethash "result" value)
                     (string-trim (thing-at-point 'line t)))))))

(find-file (getenv "GAME"))
(search-forward "player.move(direction)")
(dap-breakpoint-add)
(until-the-next-stop
 (lambda () (dap-debug (copy-tree (cdr (assoc "Game" dap-debug-template-configurations))))))
(dolist (command '(dap-step-in dap-next dap-step-out))
  (until-the-next-stop (lambda () (call-interactively command))))
(dap-disconnect (dap--cur-session))
