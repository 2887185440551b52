# Parses each line of a JSON list with PowerShell's own parser, which runs nothing, and writes a list of outlines.
# powershell_outlines.py makes the same outlines from our syntax tree.
using namespace System.Management.Automation.Language
param($Source, $Destination)

function Shape($node) {
    if ($node -is [StringConstantExpressionAst]) { return "text $($node.Value)" }
    if ($node -is [ExpandableStringExpressionAst]) { return 'template' }
    if ($node -is [ConstantExpressionAst]) { return "number $($node.Extent.Text)" }
    if ($node -is [VariableExpressionAst]) { return "variable $($node.VariablePath.UserPath)" }
    if ($node -is [ScriptBlockExpressionAst]) { return 'block' }
    if ($node -is [ArrayLiteralAst]) { return 'list ' + (@(foreach ($item in $node.Elements) { Shape $item }) -join ',') }
    if ($node -is [CommandParameterAst]) {
        return "parameter $($node.ParameterName)" + $(if ($node.Argument) { ':' + (Shape $node.Argument) })
    }
    'other'
}

$outlines = foreach ($line in Get-Content -Raw -LiteralPath $Source | ConvertFrom-Json) {
    $errors = $null
    $tree = [Parser]::ParseInput($line, [ref]$null, [ref]$errors)
    $items = if (-not $errors) {
        foreach ($node in $tree.FindAll({ $true }, $true)) {
            if ($node -is [CommandAst]) {
                "$($node.InvocationOperator) " + (@(foreach ($item in $node.CommandElements) { Shape $item }) -join ' | ')
            }
            elseif ($node -is [FileRedirectionAst]) { 'redirect ' + (Shape $node.Location) }
            elseif ($node -is [BaseCtorInvokeMemberExpressionAst]) { }
            elseif ($node -is [InvokeMemberExpressionAst]) { "method $($node.Static) " + (Shape $node.Member) }
            elseif ($node -is [AssignmentStatementAst]) { 'assign ' + (Shape $node.Left) }
        }
    }
    @{ errors = @(foreach ($each in $errors) { $each.ErrorId }); items = @($items | Where-Object { $_ }) }
}
ConvertTo-Json -InputObject @($outlines) -Depth 3 -Compress | Set-Content -LiteralPath $Destination
